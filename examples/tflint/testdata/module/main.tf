terraform {
  required_version = ">= 1.6"
}

resource "tls_private_key" "signing" {
  algorithm = "ED25519"
}

resource "random_id" "key" {
  byte_length = 8
}
