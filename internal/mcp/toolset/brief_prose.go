package toolset

import (
	"strings"

	"clinectl/internal/lazy"
)

// These patterns choose what a brief tool keeps of its descriptions. They know only English.
var (
	warningWords = lazy.Pattern(`(?i)⚠|\b(warning|caution|careful|danger|beware|important:|` +
		`destr[ou]|irrevers|permanently|(is|are) (permanent|final)|for good|undo|revers(ed|ible)|` +
		`recover|restored|overwrit|lost\b|loses?\b|loss\b|erase|wipe|purge|discard|backup|cascad|` +
		`confirm|never\b|do not|don't|must not|only (use|call)|ask the user|` +
		`(delet|remov|replac|drop)e?s\b|(is|are|be|gets?) (also )?(deleted|removed|replaced|dropped)|` +
		`(will|also) (delete|remove|replace|drop))`)
	formatWords = lazy.Pattern(`(?i)\b(format(ted)?( as|:| is|\s+\W)|in (the )?form(at)?\b|` +
		`(in|as|use) ([\w./'"-]+ ){1,3}format|of the form|separated by|` +
		`must (start|end|match|be (a valid|in|an? [\w-]+ (date|time))))|<\w+>\S?<\w+>`)
	// formatNames say all that is needed without the rest of their sentence.
	formatNames = lazy.Pattern(`(?i)\b(in ((milli|micro)?seconds|ms|minutes|hours|days|[kmg]?b|` +
		`bytes|cents|pixels|percent)|(0|1|zero|one)-(based|indexed)|base64|url-encoded|` +
		`json string|regular expression|glob|uuid|(iso|rfc)[ -]?\d[\d-]*|e\.164|country code|` +
		`((dd|mm)[/.-]){0,2}(yyyy|hh:mm)[\w/.:-]*|unix (time\w*|epoch)( (milli)?seconds)?|cron|` +
		`absolute (file )?path|relative to the [\w' ]{1,30}?(directory|folder|root)|(query|search|\w+ql|glob|regex) syntax|` +
		`(comma|space|semicolon)[- ](separated|delimited))\b`)
	// A path that may be absolute or relative has no format to keep.
	eitherPath   = lazy.Pattern(`(?i)\babsolute\b.*\bor\b.*\brelative\b`)
	exampleWords = lazy.Pattern(`(?i)\b(?:e\.g\.|example|such as)[\s:,]+` +
		`(["'` + "`" + `][^"'` + "`" + `]*|[^\s,)]+)`)
	// An example shows a format if it has marks between its letters or digits, as in owner/repo.
	shapedValue = lazy.Pattern(`(?i)\w[/:@=]+\w|\d-\d|\b\d+[smhd]\b|[a-z]-\d|#[0-9a-f]{3}|\* \*`)
	// choiceWords introduce the choices of an argument whose schema does not list them.
	choiceWords = lazy.Pattern(`(?i)\b(one of|(valid|possible|allowed) (values|options))\b`)
	// resultWords start a sentence about the result. The model needs none of that to make a call.
	resultWords = lazy.Pattern(`(?i)^\W*((each|the) )?(returns?|response|results?|output)\b`)
	// A block of code shows calls, which the schema describes already.
	codeBlock = lazy.Pattern("(?s)```.*?```|<examples?>.*?</examples?>")
)

// prose shortens the descriptions of one tool.
type prose struct{ keepsWarnings bool }

// ofTool returns the first sentence of a tool's description, and what else has to stay.
func (p prose) ofTool(description string) string {
	sentences := splitSentences(codeBlock().ReplaceAllString(description, "\n\n"))
	var kept []string
	for i, sentence := range sentences {
		// Here the name of a format needs its sentence, which says what it is the format of.
		namesFormat := formatNames().MatchString(sentence) && !strings.Contains(sentence, "syntax")
		isAboutResult := resultWords().MatchString(sentence) && !p.isWarning(sentence)
		helpsToCall := (p.isNeeded(sentence) || namesFormat) && !isAboutResult
		if i == 0 || helpsToCall {
			kept = append(kept, sentence)
		}
	}
	return strings.Join(kept, " ")
}

// ofArgument returns what has to stay of an argument's description. Free text is a string whose
// schema has no choices, pattern or format.
func (p prose) ofArgument(description string, isFreeText bool) string {
	var kept []string
	for _, sentence := range splitSentences(description) {
		listsChoices := isFreeText && choiceWords().MatchString(sentence)
		if listsChoices || p.isNeeded(sentence) {
			kept = append(kept, sentence)
			continue
		}
		if !eitherPath().MatchString(sentence) {
			kept = appendNew(kept, formatNames().FindAllString(sentence, -1)...)
		}
		if example := exampleOfFormat(sentence); example != "" && isFreeText {
			kept = append(kept, "e.g. "+example)
		}
	}
	return strings.Join(kept, " ")
}

// exampleOfFormat returns the first example in a sentence, if its shape shows a format.
func exampleOfFormat(sentence string) string {
	match := exampleWords().FindStringSubmatch(sentence)
	if match == nil {
		return ""
	}
	example := strings.Trim(match[1], "\"'`.")
	if !shapedValue().MatchString(example) {
		return ""
	}
	return example
}

func (p prose) isNeeded(sentence string) bool {
	return formatWords().MatchString(sentence) || p.isWarning(sentence)
}

func (p prose) isWarning(sentence string) bool {
	return p.keepsWarnings && warningWords().MatchString(sentence)
}
