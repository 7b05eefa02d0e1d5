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

const (
	// fromNPM is never npx, which would fetch a package of this name if it were missing.
	fromNPM = "node_modules/.bin/clinectl"
	// A pin or an index can go wrong through any file, also a deleted one, so the hook checks the whole repository.
	wholeRepository = "    pass_filenames: false\n    always_run: true\n"
)

// HookRepo returns an item for the repos of a pre-commit configuration, as unindented YAML.
func HookRepo(id string, from Origin) string {
	if from.URL == "" {
		return localHook(id, "clinectl")
	}
	const item = "repo: %s\nrev: %s\nhooks:\n  - id: %s\n    args: [--for-commit, .]\n"
	return fmt.Sprintf(item, skills.Scalar(from.URL), skills.Scalar(from.Rev), id) + wholeRepository
}

// NPMHookRepo is HookRepo for a project that has clinectl as a dev dependency.
func NPMHookRepo(id string) string { return localHook(id, fromNPM) }

func localHook(id, program string) string {
	arguments := "lint"
	if id == FixHook {
		arguments += " --fix --keep-pinned"
	}
	return fmt.Sprintf(`repo: local
hooks:
  - id: %s
    name: clinectl %s
    entry: %s %[2]s --for-commit .
    language: system
`, id, arguments, program) + wholeRepository
}

// Workflow returns a GitHub Actions workflow that lints the project's servers and skills.
func Workflow(from Origin) string {
	if from.URL == "" {
		return workflow("      # Add the step that installs clinectl here.\n", "clinectl",
			"clinectl is not on the PATH of this runner. Add a step to this workflow that installs it.")
	}
	// The values reach the shell as variables, so that they stay text.
	return workflow(fmt.Sprintf(`      - uses: actions/setup-go@v5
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
`, skills.Scalar(from.URL), skills.Scalar(from.Rev)), "clinectl", "")
}

// NPMWorkflow is Workflow for a project that has clinectl as a dev dependency.
func NPMWorkflow() string {
	return workflow(`      - uses: actions/setup-node@v4
        with:
          node-version: lts/*
      - run: npm ci --ignore-scripts
`, fromNPM, "clinectl is not among the dev dependencies in package.json.")
}

// workflow says ifMissing at once where the steps may leave the runner without the program.
func workflow(install, program, ifMissing string) string {
	if ifMissing != "" {
		install += fmt.Sprintf(`      - name: Find clinectl
        run: |
          command -v %s || { echo "::error::%s"; exit 1; }
`, program, ifMissing)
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
` + install + "      - run: " + program + " lint --format github --for-commit .\n"
}
