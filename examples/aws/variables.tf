variable "operator_ranges" {
  description = "Networks that may use SSH"
  type        = list(string)

  default = ["10.20.0.0/16"]
}
