package skills

import (
	"slices"
	"strings"

	"clinectl/internal/cline/host"
)

// FolderVariable is what Claude Code replaces with the skill's folder.
const FolderVariable = "${CLAUDE_SKILL_DIR}"

const manualField = "disable-model-invocation"

// IsManual reports whether the skill's author meant it to run only when a person asks for it.
func (s *Skill) IsManual() bool {
	field, found := s.Field(manualField)
	return found && slices.Contains([]string{"true", "yes", "on"}, strings.ToLower(field.Value()))
}

// Mentions reports whether the skill's instructions hold a text.
func (s *Skill) Mentions(text string) bool { return strings.Contains(s.body(), text) }

// checkOtherAgents reports what Claude Code acts on and Cline passes to the model as it is written.
func (l *linter) checkOtherAgents() {
	if field, _ := l.Field(manualField); l.IsManual() && !l.Disabled {
		l.report(ruleOtherAgent, host.All, field.Start,
			"Cline ignores "+manualField+", so the model can use this skill without being asked",
			"make it a workflow in .clinerules/workflows, which runs only when you type its name")
	}
	if at := l.indexInBody("$ARGUMENTS"); at >= 0 {
		l.report(ruleOtherAgent, host.All, at,
			"Cline does not replace $ARGUMENTS, so the model reads it as it is written",
			`write "the arguments of the request" in its place`)
	}
	if at := l.indexInBody("${CLAUDE_"); at >= 0 {
		l.reportVariable(at)
	}
	if at := l.inlineCommand(); at >= 0 {
		l.report(ruleOtherAgent, host.All, at,
			"Cline does not run a command written as !`command`, so the model gets no output here",
			"tell the model to run the command")
	}
}

func (l *linter) indexInBody(text string) int {
	at := strings.Index(l.text[l.BodyStart:], text)
	if at < 0 {
		return -1
	}
	return l.BodyStart + at
}

func (l *linter) reportVariable(at int) {
	if strings.HasPrefix(l.text[at:], FolderVariable) {
		l.report(ruleOtherAgent, host.All, at,
			"Cline does not replace "+FolderVariable+", so a path that starts with it leads nowhere",
			"write the path from the skill's folder, and tell the model that folder with: clinectl skill index")
		return
	}
	l.report(ruleOtherAgent, host.All, at,
		"Cline does not replace this variable of Claude Code, so the model reads it as it is written",
		"write what it stands for")
}

// inlineCommand returns the offset of the first !`command` that starts a word, or -1.
func (l *linter) inlineCommand() int {
	const opening = "!`"
	for at := l.BodyStart; ; at += len(opening) {
		found := strings.Index(l.text[at:], opening)
		if found < 0 {
			return -1
		}
		at += found
		before := l.text[lineStart(l.text, at):at]
		after := l.text[at+len(opening) : lineEnd(l.text, at)]
		startsWord := before == "" || strings.HasSuffix(before, " ")
		// After an odd number of backticks, the ! is the end of a piece of code.
		isInCode := strings.Count(before, "`")%2 == 1
		if startsWord && !isInCode && strings.Index(after, "`") > 0 {
			return at
		}
		at = max(at, lineEnd(l.text, at)-len(opening)) // one look at each line keeps this linear
	}
}
