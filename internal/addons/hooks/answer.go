package hooks

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/redact"
)

// output is what came of running a hook.
type output struct {
	stdout, stderr string
	exitCode       int
	failure        string // why it did not start or end
}

// answer is what a host makes of a hook's output.
type answer struct {
	cancels bool
	failed  bool // in an editor, this voids the answers of the other hooks too

	rule          diag.Rule // of the finding that says why it does not cancel; zero if it does
	message, hint string
}

const cancelHint = `to stop a call, print only {"cancel": true} and exit with 0; send other output to stderr`

func answerOn(h host.Host, out output) answer {
	isEditor := host.RunsHooksAsPrograms.Has(h)
	if out.failure != "" {
		return answer{failed: true, rule: ruleFailed, message: out.failure + ", so the tool runs",
			hint: "correct the hook, or install what it needs"}
	}
	text := controlText(out.stdout)
	if isEditor && !json.Valid([]byte(out.stdout)) {
		text = lastObject(out.stdout)
	}
	isJSON := json.Valid([]byte(text))
	fields := membersOf(text)
	cancels := isJSON && fields["cancel"].Type == gjson.True
	if out.exitCode != 0 && (isEditor || !cancels) {
		return exitAnswer(out, cancels)
	}
	refuse := func(cause string) answer {
		return answer{rule: ruleOutput, message: cause + ", so the tool runs", hint: cancelHint}
	}
	switch {
	case isEditor && cancels && !isValidForEditors(fields):
		return refuse(`the answer has "shouldContinue", or a message that is not text, and is ignored`)
	case cancels:
		return answer{cancels: true}
	case !isJSON && strings.Contains(out.stdout, `"cancel"`) && membersOf(lastObject(out.stdout))["cancel"].Type != gjson.False:
		return refuse("the output is not one JSON object (it starts with " + excerpt(out.stdout) + ")")
	case isJSON && isMeantToStop(fields):
		return refuse("the answer " + excerpt(text) + ` does not have "cancel": true`)
	}
	return answer{rule: ruleAllows, message: "the hook ran, and did not ask to stop this call", hint: cancelHint}
}

func exitAnswer(out output, cancels bool) answer {
	result := answer{failed: true, rule: ruleFailed, hint: cancelHint}
	result.message = fmt.Sprintf("the hook exited with code %d", out.exitCode)
	if stderr := strings.TrimSpace(out.stderr); stderr != "" {
		result.message += " (" + excerpt(stderr) + ")"
	}
	switch {
	case cancels:
		result.rule = ruleExitCode
		result.message += ", so its answer is ignored and the tool runs"
	case out.exitCode == 2:
		result.rule = ruleExitCode
		result.message += ", which stops a call in Claude Code, but in Cline the tool runs"
	default:
		result.message += ", so the tool runs"
	}
	return result
}

// controlText returns the part of a hook's output that the CLI parses.
func controlText(stdout string) string {
	text := host.Trim(stdout)
	for line := range strings.Lines(stdout) {
		if control, ok := strings.CutPrefix(host.Trim(line), "HOOK_CONTROL\t"); ok {
			text = control
		}
	}
	return text
}

// lastObject finds an answer after other output as the editors do: by counting braces from the end.
func lastObject(stdout string) string {
	lines := strings.Split(stdout, "\n")
	depth := 0
	candidate := ""
	for _, line := range slices.Backward(lines) {
		if candidate == "" && !strings.Contains(line, "}") {
			depth -= strings.Count(line, "{")
			continue
		}
		depth += strings.Count(line, "}") - strings.Count(line, "{")
		candidate = line + "\n" + candidate
		if depth == 0 {
			break
		}
	}
	return candidate[max(strings.IndexByte(candidate, '{'), 0):]
}

// membersOf keeps the last of two members with one key, as JavaScript does.
func membersOf(text string) map[string]gjson.Result {
	members := map[string]gjson.Result{}
	gjson.Parse(text).ForEach(func(key, value gjson.Result) bool {
		members[key.Str] = value
		return true
	})
	return members
}

func isValidForEditors(fields map[string]gjson.Result) bool {
	isTextOrAbsent := func(key string) bool { return !fields[key].Exists() || fields[key].Type == gjson.String }
	return !fields["shouldContinue"].Exists() && isTextOrAbsent("errorMessage") && isTextOrAbsent("contextModification")
}

// isMeantToStop recognises a refusal in the words of another agent, or of an older Cline.
func isMeantToStop(fields map[string]gjson.Result) bool {
	return fields["cancel"].Bool() ||
		fields["shouldContinue"].Type == gjson.False || fields["continue"].Type == gjson.False ||
		fields["decision"].Str == "block" || fields["decision"].Str == "deny" ||
		fields["hookSpecificOutput"].Get("permissionDecision").Str == "deny"
}

func excerpt(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(redact.Text(text)), "\n")
	return fmt.Sprintf("%.100q", line)
}
