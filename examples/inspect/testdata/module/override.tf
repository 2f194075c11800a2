terraform {
  required_version = ">= 1.9"
}

variable "replicas" {
  default = 3
}

module "network" {
  zones = 3
}
