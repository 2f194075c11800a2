package review

import (
	"testing"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/outline"
)

func TestWhichFilesAModuleCouldRead(t *testing.T) {
	const nothing, data, anything = "nothing", "data", "anything"
	for text, want := range map[string]string{
		`locals { a = "file(x)" } # file("x")`:                      nothing,
		`locals { a = var.profile }`:                                nothing,
		`locals { a = file /* ! */ ("x.sh") }`:                      data,
		`locals { a = "${core::filemd5("${path.module}/x.zip")}" }`: data,
		`locals { a = templatefile("${var.name}.tftpl", {}) }`:      data,
		`{"locals": {"a": "${file(\"x.sh\")}"}}`:                    data,
		`locals { a = file("${var.name}.json") }`:                   anything,
		`locals { a = file("../b/main.tf") }`:                       anything,
		`locals { a = file(var.path) }`:                             anything,
		`locals { a = fileset("x", "*") }`:                          anything,
		`locals { a = ) }`:                                          anything,
	} {
		name := "main.tf"
		if text[0] == '{' {
			name += ".json"
		}
		blocks, ok := outline.Read(name, []byte(text))
		s := &side{modules: map[string]*module{".": {blocks: blocks, isWhole: ok}}}
		got := nothing
		if (fileKinds{other: true}).areReadBy(s, ".") {
			got = data
		}
		if (fileKinds{configuration: true}).areReadBy(s, ".") {
			got = anything
		}
		if got != want {
			t.Errorf("%s could read %s, want %s", text, got, want)
		}
	}
}
