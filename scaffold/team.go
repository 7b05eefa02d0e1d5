package scaffold

import (
	"fmt"

	"clinectl/skills"
)

// The ids of the hooks in .pre-commit-hooks.yaml.
const (
	LintHook = "clinectl-lint"
	FixHook  = "clinectl-fix"
)

// Origin is where a team's hook and CI get clinectl from. The zero value is the one on PATH.
type Origin struct{ URL, Rev string }

// HookRepo returns an item for the repos of a pre-commit configuration, as unindented YAML.
func HookRepo(id string, from Origin) string {
	if from.URL != "" {
		return fmt.Sprintf("repo: %s\nrev: %s\nhooks:\n  - id: %s\n", skills.Scalar(from.URL), skills.Scalar(from.Rev), id)
	}
	entry := "clinectl lint"
	if id == FixHook {
		entry += " --fix --keep-pinned"
	}
	return fmt.Sprintf(`repo: local
hooks:
  - id: %s
    name: %s
    entry: %[2]s
    language: system
    files: '(^|/)(SKILL\.md|skills/[^/]+/(?i:skills?\.md)|cline_mcp_settings\.json|\.cline/mcp\.json)$'
    require_serial: true
`, id, entry)
}

// Workflow returns a GitHub Actions workflow that lints the project's servers and skills.
func Workflow(from Origin) string {
	install := "      # clinectl must be on the runner's PATH: add the step that installs it here.\n"
	if from.URL != "" {
		// The values reach the shell as variables, so that they stay text.
		install = fmt.Sprintf(`      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - name: Install clinectl
        env:
          REPO: %s
          REV: %s
        run: |
          git clone --quiet -- "$REPO" "$RUNNER_TEMP/clinectl"
          cd "$RUNNER_TEMP/clinectl"
          git checkout --quiet "$REV"
          go install ./cmd/clinectl
`, skills.Scalar(from.URL), skills.Scalar(from.Rev))
	}
	return `name: clinectl

on: [push, pull_request]

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
` + install + `      - run: clinectl lint --format github
`
}
