package redact

import (
	"slices"
	"strings"

	"clinectl/internal/lazy"
)

// The parts of a placeholder. A word may hold a short number, as S3 does, but no more: a real key mixes many in.
const (
	shortPrefix = `(\w{1,12}[-_]){0,3}` // sk-ant-, ghp_
	plainWords  = `([-_ .]+[a-z]*\d{0,3}[a-z]*)+`
	instruction = `[\[{]?((your|insert|replace|paste|enter[-_ ]your)` + plainWords + `|your[a-z]*(key|token|secret|password)|` +
		`[a-z]+(` + plainWords + `)?[-_ ]here)[\]}]?`
	blanksOut = `x{4,}([-_]x{4,})*|[*•]{3,}|\.\.\.|…`
)

var (
	reference   = lazy.Pattern(`^(\$\{[^{}]+\}|\{\{[^{}]+\}\}|\{env:[^{}]+\}|\$[A-Z_]+|%[A-Z_]+%|[:@/ ])+$`)
	placeholder = lazy.Pattern(`(?i)^(<[^<>]+>|change[-_]?me|placeholder|todo|` + shortPrefix + `(` + instruction + `|` + blanksOut + `))$`)
	filePath    = lazy.Pattern(`^(/|~/|\.\.?/|[A-Za-z]:\\|\$\{\w+\}/).*\.`)
)

// IsPlaceholder reports whether a value, after any scheme such as "Bearer", is text that a README
// means to be replaced: <token>, YOUR_API_KEY.
func IsPlaceholder(value string) bool {
	_, rest := SplitScheme(value)
	return placeholder().MatchString(rest)
}

// SplitScheme splits "Bearer abc" into "Bearer " and "abc". Without a scheme the first result is empty.
func SplitScheme(value string) (scheme, rest string) {
	word, rest, found := strings.Cut(value, " ")
	if found && slices.Contains([]string{"bearer", "basic", "token", "bot", "apikey"}, strings.ToLower(word)) {
		return word + " ", rest
	}
	return "", value
}

// isLiteral reports whether a value could be the credential itself, and not a pointer to one.
func isLiteral(value string) bool {
	_, rest := SplitScheme(value)
	switch strings.ToLower(rest) {
	case "", "true", "false", "none", "0", "1", Mask:
		return false
	}
	if strings.ContainsAny(rest, "${%") && reference().MatchString(rest) && !strings.Contains(rest, ":-") {
		return false
	}
	return !IsPlaceholder(rest) && !filePath().MatchString(rest)
}

// IsCredential reports whether a named value holds a credential in the clear. It is sure enough to
// warn or refuse on; Value also masks what merely looks like one. Name may be empty.
func IsCredential(name, value string) bool {
	return holdsNamedSecret(name, value) || Text(value) != value || isJoinedPassword(value)
}

// MayBeCredential is IsCredential that also takes a long random word, unless its name says that it is an id or the like.
func MayBeCredential(name, value string) bool {
	if IsCredential(name, value) {
		return true
	}
	looksLikeOne := Value(name, value) != value
	return looksLikeOne && !namesIdentifier(name)
}

func holdsNamedSecret(name, value string) bool { return IsSecretName(name) && isLiteral(value) }

// Value masks the value of a variable, header, flag or field. Name may be empty.
func Value(name, value string) string {
	if holdsNamedSecret(name, value) || looksRandom(value) {
		scheme, rest := SplitScheme(value)
		return scheme + Mask + strings.Repeat("\n", strings.Count(rest, "\n"))
	}
	if holdsJSON(value) {
		return JSON(value)
	}
	if strings.Contains(value, "://") {
		return URL(value)
	}
	return Text(value)
}

// Map masks environment variables or headers.
func Map(values map[string]string) map[string]string {
	masked := make(map[string]string, len(values))
	for name, value := range values {
		masked[name] = Value(name, value)
	}
	return masked
}

// URL masks a URL's password, secret query values and path segments that look like keys.
func URL(url string) string {
	parts := strings.FieldsFunc(url, func(r rune) bool { return strings.ContainsRune("/?&=#() \n\"'", r) })
	masked := Text(url)
	for _, part := range parts {
		if looksRandom(part) {
			masked = strings.ReplaceAll(masked, part, Mask)
		}
	}
	return masked
}

// looksRandom reports whether value is one long word with a run of mixed letters and digits.
func looksRandom(value string) bool {
	const minLength, minRun, minChanges = 20, 16, 4
	if len(value) < minLength {
		return false
	}
	random := false
	run := 0
	changes := 0
	wasDigit := false
	for _, c := range []byte(value) {
		digit := '0' <= c && c <= '9'
		switch {
		case digit || 'a' <= c|0x20 && c|0x20 <= 'z':
			run++
			if digit != wasDigit {
				changes++
			}
			wasDigit = digit
			random = random || run >= minRun && changes >= minChanges
		case strings.IndexByte("-_+=", c) >= 0:
			run = 0
			changes = 0
		default:
			return false
		}
	}
	return random
}
