package names

import "testing"

func TestTfvars(t *testing.T) {
	for file, rank := range map[string]int{
		"terraform.tfvars": 1, "terraform.tfvars.json": 1, "a.auto.tfvars": 2, "a.auto.tfvars.json": 2, "prod.tfvars": 0, "auto.tfvars": 0,
	} {
		if !IsTfvars(file) || TfvarsRank(file) != rank || IsAutoTfvars(file) != (rank > 0) {
			t.Errorf("%s has the rank %d, want %d", file, TfvarsRank(file), rank)
		}
	}
	if IsTfvars("terraform.tfvars.example") {
		t.Error("an example counts as a tfvars file")
	}
}

func TestInDataDir(t *testing.T) {
	for path, want := range map[string]bool{".terraform": true, "a/.terraform/b": true, "a/.terraform.lock.hcl": false, "a.terraform/b": false} {
		if InDataDir(path) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}
