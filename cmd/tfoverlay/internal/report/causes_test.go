package report_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report"
)

func TestCausesInSARIF(t *testing.T) {
	const log = `{"runs":[{"results":[{"guid":"g","message":{"text":"Bad."},"partialFingerprints":{"own":"1"},"relatedLocations":[{"id":1}],` +
		`"locations":[{"physicalLocation":{"artifactLocation":{"uri":"v/main.tf","uriBaseId":"B"},"region":{"startLine":5}}}]}]}]}`
	const cause = `{"artifactLocation":{"uri":"v/a%5D%28b_override.tf","uriBaseId":"B"},"region":{"startLine":2,"endLine":2}}`
	for mode, want := range map[report.CauseMode]map[string]string{
		report.NoCauses: {"#": "1", "0.relatedLocations.#": "1", "0.message.text": "Bad."},
		report.NoteCauses: {
			"#": "1", "0.relatedLocations.#.id": "[1,2]", "0.relatedLocations.1.physicalLocation": cause, "0.partialFingerprints": `{"own":"1"}`,
			"0.message.text": "Bad.\nSet by an override: [var.a.default in a\\](b_override.tf:2](2)",
		},
		report.RepeatCauses: {
			"#": "2", "0.guid": "g", "1.guid": "", "1.locations.0.physicalLocation": cause, "1.relatedLocations.1.physicalLocation.region.startLine": "3",
			`#(partialFingerprints.own=="1")#|#`: "1", "#.partialFingerprints.own|#": "2",
		},
	} {
		m, _ := newMapper(t)
		m.Mode = mode
		mapped := mapAll(m, log)
		if strings.Contains(mapped, "hunter2") || len(m.Findings()) > 0 {
			t.Errorf("%s: got %s, and findings to note: %v", mode, mapped, m.Findings())
		}
		for path, value := range want {
			if got := gjson.Get(mapped, "runs.0.results."+path).String(); got != value {
				t.Errorf("%s: %s is %s, want %s", mode, path, got, value)
			}
		}
	}
}

func TestAPlaceInALogIsNoFinding(t *testing.T) {
	m, _ := newMapper(t)
	m.Mode = report.NoteCauses
	got := mapAll(m, "2026-01-01T00:00:00Z\tERROR\t[terraform evaluator] Failed to load module.\tloc=\"main.tf:4\"\n")
	if !strings.Contains(got, "main.tf:3") || len(m.Findings()) > 0 {
		t.Errorf("got %q, and the findings %v", got, m.Findings())
	}
}

func TestOnlyFailuresAreFindings(t *testing.T) {
	m, _ := newMapper(t)
	m.Mode = report.NoteCauses
	mapAll(m, "\tPASSED for resource: a\n\tFile: /u/main.tf:1\n\tFAILED for resource: b\n\tFile: /main.tf:4\n\tCalling File: /u/main.tf:2\n")
	if found := m.Findings(); len(found) != 1 || found[0].Filename != "env/main.tf" || found[0].Start.Line != 3 || found[0].Caller.Filename != "env/u/main.tf" {
		t.Errorf("got %+v", found)
	}
}
