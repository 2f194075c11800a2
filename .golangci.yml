version: "2"

linters:
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    # The layers of hclmerge, in the order of docs/architecture.md. Each may
    # import, of this module, only the layers before it.
    depguard:
      rules:
        belowmerge:
          files: ["**/internal/belowmerge/**/*.go", "!$test"]
          list-mode: lax
          deny: &ours [{pkg: github.com/tfoverlay/tfoverlay, desc: "a layer imports only layers before it"}]
          allow: [github.com/tfoverlay/tfoverlay/internal/belowmerge/]
        abovemerge:
          files: ["**/internal/abovemerge/**/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [github.com/tfoverlay/tfoverlay/internal/belowmerge/, github.com/tfoverlay/tfoverlay/hclmerge$]
        source:
          files: ["**/internal/belowmerge/source/*.go", "!$test"]
          list-mode: lax
          deny: *ours
        skim:
          files: ["**/internal/belowmerge/skim/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [&source github.com/tfoverlay/tfoverlay/internal/belowmerge/source$]
        diag:
          files: ["**/hclmerge/internal/diag/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [github.com/tfoverlay/tfoverlay/internal/belowmerge/codes$, *source, &skim github.com/tfoverlay/tfoverlay/internal/belowmerge/skim$]
        modfile:
          files: ["**/hclmerge/internal/modfile/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [github.com/tfoverlay/tfoverlay/internal/belowmerge/names$, *source, *skim, &diag github.com/tfoverlay/tfoverlay/hclmerge/internal/diag$]
        schema:
          files: ["**/hclmerge/internal/schema/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*source, *skim, *diag, &modfile github.com/tfoverlay/tfoverlay/hclmerge/internal/modfile$]
        expr:
          files: ["**/hclmerge/internal/expr/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*source, *skim, *diag, *modfile, &schema github.com/tfoverlay/tfoverlay/hclmerge/internal/schema$]
        eval:
          files: ["**/hclmerge/internal/eval/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*source, *skim, *diag, *modfile, *schema, &expr github.com/tfoverlay/tfoverlay/hclmerge/internal/expr$]
        tree:
          files: ["**/hclmerge/internal/tree/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*source, *skim, *diag, *modfile, *schema, *expr, &eval github.com/tfoverlay/tfoverlay/hclmerge/internal/eval$]
        waiver:
          files: ["**/hclmerge/internal/waiver/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*source, *skim, *diag, *modfile, *schema, *expr, *eval, &tree github.com/tfoverlay/tfoverlay/hclmerge/internal/tree$]
        lang:
          files: ["**/hclmerge/internal/lang/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*source, *skim, *diag, *modfile, *schema, *expr, *eval, *tree, &waiver github.com/tfoverlay/tfoverlay/hclmerge/internal/waiver$]
        render:
          files: ["**/hclmerge/internal/render/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*source, *skim, *diag, *modfile, *schema, *expr, *eval, *tree, *waiver, &lang github.com/tfoverlay/tfoverlay/hclmerge/internal/lang$]
        reader:
          files: ["**/hclmerge/internal/reader/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*source, *skim, *diag, *modfile, *schema, *expr, *eval, *tree, *waiver, *lang, &render github.com/tfoverlay/tfoverlay/hclmerge/internal/render$]
        shape:
          files: ["**/hclmerge/internal/shape/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*source, *skim, *diag, *modfile, *schema, *expr, *eval, *tree, *waiver, *lang, *render, &reader github.com/tfoverlay/tfoverlay/hclmerge/internal/reader$]
        merge:
          files: ["**/hclmerge/internal/merge/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*source, *skim, *diag, *modfile, *schema, *expr, *eval, *tree, *waiver, *lang, *render, *reader, &shape github.com/tfoverlay/tfoverlay/hclmerge/internal/shape$]
        inspect:
          files: ["**/hclmerge/internal/inspect/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*source, *skim, *diag, *modfile, *schema, *expr, *eval, *tree, *waiver, *lang, *render, *reader, *shape, &merge github.com/tfoverlay/tfoverlay/hclmerge/internal/merge$]
        cause:
          files: ["**/hclmerge/internal/cause/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*source, *skim, *modfile, *expr, *tree, *lang, *reader]
        # The layers of the command, likewise. None of them may import the package of a scanner.
        disk:
          files: ["**/cmd/tfoverlay/internal/disk/*.go", "!$test"]
          list-mode: lax
          deny: *ours
        process:
          files: ["**/cmd/tfoverlay/internal/process/*.go", "!$test"]
          list-mode: lax
          deny: *ours
        watch:
          files: ["**/cmd/tfoverlay/internal/watch/*.go", "!$test"]
          list-mode: lax
          deny: *ours
        sarif:
          files: ["**/cmd/tfoverlay/internal/sarif/*.go", "!$test"]
          list-mode: lax
          deny: *ours
        jsonedit:
          files: ["**/cmd/tfoverlay/internal/jsonedit/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [&sarif github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/sarif$]
        settings:
          files: ["**/cmd/tfoverlay/internal/settings/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [&hclmerge github.com/tfoverlay/tfoverlay/hclmerge$, &overlayfs github.com/tfoverlay/tfoverlay/overlayfs$, &shared github.com/tfoverlay/tfoverlay/internal/, &disk github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/disk$]
        standin:
          files: ["**/cmd/tfoverlay/internal/standin/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*disk, &settings github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/settings$, &watch github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/watch$]
        outline:
          files: ["**/cmd/tfoverlay/internal/outline/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*hclmerge, *overlayfs, *shared]
        revision:
          files: ["**/cmd/tfoverlay/internal/revision/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*hclmerge, *overlayfs, *shared, *disk]
        scanner:
          files: ["**/cmd/tfoverlay/internal/scanner/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*hclmerge, *overlayfs, *shared, *disk]
        plan:
          files: ["**/cmd/tfoverlay/internal/plan/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*hclmerge, *overlayfs, *shared, *disk]
        export:
          files: ["**/cmd/tfoverlay/internal/export/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*hclmerge, *overlayfs, *shared, *disk, &plan github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/plan$]
        twin:
          files: ["**/cmd/tfoverlay/internal/twin/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*hclmerge, *overlayfs, *shared, *disk, &scanner github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scanner$, *plan, &export github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/export$]
        audit:
          files: ["**/cmd/tfoverlay/internal/audit/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*hclmerge, *overlayfs, *shared, *disk, *scanner, *plan, &twin github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/twin$]
        locate:
          files: ["**/cmd/tfoverlay/internal/locate/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*hclmerge, *overlayfs, *shared, *disk, *scanner, *plan, *twin]
        report:
          files: ["**/cmd/tfoverlay/internal/report/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/tfoverlay/tfoverlay, desc: "a layer imports only layers before it"}, {pkg: os$, desc: "a format asks its Resolver"}, {pkg: io/fs$, desc: "a format asks its Resolver"}]
          allow: [*hclmerge, *overlayfs, *shared, *disk, *sarif, &jsonedit github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/jsonedit$, *scanner, &locate github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/locate$]
        writeback:
          files: ["**/cmd/tfoverlay/internal/writeback/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*hclmerge, *overlayfs, *shared, *disk, *scanner, *plan, *twin, &report github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/report$]
        scan:
          files: ["**/cmd/tfoverlay/internal/scan/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*hclmerge, *overlayfs, *shared, *disk, &standin github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/standin$, &revision github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/revision$, *scanner, *plan, *twin, &audit github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/audit$, *locate]
        review:
          files: ["**/cmd/tfoverlay/internal/review/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*hclmerge, *overlayfs, *shared, *disk, &outline github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/outline$, *revision, *scanner, *plan, *twin, *locate, *report, &scan github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/scan$]
        bypass:
          files: ["**/cmd/tfoverlay/internal/bypass/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*hclmerge, *shared, *disk, *standin, *scanner, *plan, *twin, *watch, github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/process$]
        # Each scanner may import the layers, and no other scanner.
        scanners:
          files: ["**/cmd/tfoverlay/internal/scanner/*/*.go", "!**/scanner/known/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*hclmerge, *overlayfs, *shared, *disk, *jsonedit, *outline, *scanner, *plan, *twin, *audit, *locate, *report, *scan, &review github.com/tfoverlay/tfoverlay/cmd/tfoverlay/internal/review$]
    revive:
      rules:
        - name: exported
          arguments: [disable-stuttering-check]
        - name: package-comments
        - name: context-as-argument
        - name: error-return
        - name: indent-error-flow
        - name: unreachable-code

formatters:
  enable:
    - gofmt
