package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/cobra"

	"github.com/tfoverlay/tfoverlay/hclmerge"
)

func newCheck(opts *options) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check [DIR]",
		Short: "Report overrides that are refused, ignored or cannot be merged",
		Long: `Check reports the trouble with overrides in DIR and all below it, but for
hidden directories. It exits with status 1 if there is an error.`,
		Example: `  tfoverlay check
  tfoverlay check --fail-on=warning infra
  tfoverlay check --json --dialect=opentofu`,
		Args: cobra.MaximumNArgs(1),
		RunE: action(func(args []string) error { return check(opts, dirArgument(args), asJSON) }),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the diagnostics as JSON")
	return cmd
}

func check(opts *options, dir string, asJSON bool) error {
	view, err := opts.viewOf(dir)
	if err != nil {
		return err
	}
	diags := opts.unignored(renamed(view.Diagnostics("."), under(dir)))
	switch {
	case asJSON:
		err = printJSON(newJSONReport(diags))
	case len(diags) > 0:
		_, err = fmt.Print(describe(diags, paletteFor(os.Stdout)))
	case isTerminal(os.Stdout):
		_, err = fmt.Println("No trouble with overrides.")
	}
	if err != nil {
		return err
	}
	opts.failOn.value = cmp.Or(opts.failOn.value, "error")
	return opts.verdict(diags)
}

func printJSON[T jsonReport | explanation](answer T) error {
	enc := json.NewEncoder(os.Stdout)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(answer)
}

// A jsonReport has the shape of "terraform validate -json", with codes.
type jsonReport struct {
	Valid       bool             `json:"valid"`
	Errors      int              `json:"error_count"`
	Warnings    int              `json:"warning_count"`
	Diagnostics []jsonDiagnostic `json:"diagnostics"`
}

type jsonDiagnostic struct {
	Severity string        `json:"severity"`
	Code     hclmerge.Code `json:"code"`
	Summary  string        `json:"summary"`
	Detail   string        `json:"detail"`
	Range    jsonRange     `json:"range"`
}

type jsonRange struct {
	Filename string  `json:"filename"`
	Start    jsonPos `json:"start"`
	End      jsonPos `json:"end"`
}

type jsonPos struct {
	Line   int `json:"line"`
	Column int `json:"column"`
	Byte   int `json:"byte"`
}

func newJSONReport(diags hcl.Diagnostics) jsonReport {
	errors := len(diags.Errs())
	report := jsonReport{errors == 0, errors, len(diags) - errors, []jsonDiagnostic{}}
	for _, d := range diags {
		name, _ := severity(d)
		report.Diagnostics = append(report.Diagnostics, jsonDiagnostic{
			strings.ToLower(name), hclmerge.CodeOf(d), d.Summary, d.Detail,
			jsonRange{d.Subject.Filename, jsonPos(d.Subject.Start), jsonPos(d.Subject.End)},
		})
	}
	return report
}
