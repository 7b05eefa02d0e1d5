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
type Origin struct {
	URL string // of a git repository to build it from
	Rev string
	NPM bool // it is a dev dependency of the project; URL wins over this
}

const (
	// npmScript is started by node. The command in node_modules/.bin is a shell script, which
	// pre-commit cannot start on Windows, and npx would fetch a package of this name if it were missing.
	npmScript = "node_modules/clinectl/bin/clinectl.js"
	// Any file can break a pin or an index, also by being deleted, so the hook checks the whole repository.
	wholeRepository = "    pass_filenames: false\n    always_run: true\n"
)

// program returns the command that starts clinectl.
func (from Origin) program() string {
	if from.NPM && from.URL == "" {
		return "node " + npmScript
	}
	return "clinectl"
}

// HookRepo returns an item for the repos of a pre-commit configuration, as unindented YAML.
func HookRepo(id string, from Origin) string {
	if from.URL != "" {
		const item = "repo: %s\nrev: %s\nhooks:\n  - id: %s\n    args: [--for-commit, .]\n"
		return fmt.Sprintf(item, skills.Scalar(from.URL), skills.Scalar(from.Rev), id) + wholeRepository
	}
	arguments := "lint"
	if id == FixHook {
		arguments += " --fix --keep-pinned"
	}
	const item = `repo: local
hooks:
  - id: %s
    name: clinectl %s
    entry: %s %[2]s --for-commit .
    language: system
`
	return fmt.Sprintf(item, id, arguments, from.program()) + wholeRepository
}

// Workflow returns a GitHub Actions workflow that lints the project.
func Workflow(from Origin) string {
	const start = `name: clinectl
on: [push, pull_request]
permissions:
  contents: read
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
`
	return start + installSteps(from) + "      - run: " + from.program() + " lint --format github --for-commit .\n"
}

func installSteps(from Origin) string {
	// The address and the revision reach the shell as variables, so that they stay text.
	const fromGit = `      - uses: actions/setup-go@v5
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
`
	const fromNPM = `      - uses: actions/setup-node@v4
        with:
          node-version: lts/*
      - run: npm ci --ignore-scripts
`
	switch {
	case from.URL != "":
		return fmt.Sprintf(fromGit, skills.Scalar(from.URL), skills.Scalar(from.Rev))
	case from.NPM:
		return fromNPM + findStep("test -f "+npmScript, "clinectl is not among the dev dependencies in package.json.")
	}
	const missing = "clinectl is not on the PATH of this runner. Add a step to this workflow that installs it."
	return "      # Add the step that installs clinectl here.\n" + findStep("command -v clinectl", missing)
}

// findStep fails with a clear message where the steps before it may have left the runner without clinectl.
func findStep(test, message string) string {
	const step = `      - name: Find clinectl
        run: |
          %s || { echo "::error::%s"; exit 1; }
`
	return fmt.Sprintf(step, test, message)
}
