package redact

import (
	"bytes"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"clinectl/internal/lazy"
)

var (
	// In a web URL the user's part ends at any of / ? # \. Taking more would mask the real host.
	webUserInfo = lazy.Pattern(`(?i)\b(?:http|ws)s?://(?:[^\s/?#\\:@"']*:([^\s/?#\\"']+)|([^\s/?#\\:@"']{16,}))@`)
	// What follows a host's colon and is no port makes no URL, so it hides no host: it is a password that was not escaped.
	unescapedPassword = lazy.Pattern(`(?i)\b(?:http|ws)s?://[\w.%+-]+:(\d*[^\s/?#\\"'\d$<{@][^\s/?#\\"'@]*[/?#][^\s"'@]*)@[\w.-]`)
	// Database drivers take passwords with those characters, and MySQL's takes no scheme.
	databaseUserInfo = lazy.Pattern(`(?i)\b(?:postgres|postgresql|mysql|mariadb|mssql|mongodb|rediss?|amqps?)(?:\+\w+)?://` +
		`[^\s/:@"']*:(\d*[^\s"'/\d][^\s"']*|\d+)@|\w:([^\s"']+)@(?:tcp|unix)\(`)
	otherUserInfo = lazy.Pattern(`://[^\s/?#\\:@"']*:([^\s/?#\\"']+)@`)
	flagValue     = lazy.Pattern(`(--[\w-]+)(?: +["']?|\\*", *\\*")(-?[^\s"'\\-][^\s"']*)`)
	// Backslashes before the quotes are those of JSON within a string.
	assignment = lazy.Pattern(`([A-Za-z][\w.-]*)(?:\\*["'])?(=|[ \t]+=[ \t]+|:[ \t]*)` +
		`(?:\\*"([^"\n]*?)\\*"|'([^'\n]*)'|((?i:bearer |basic |token )?[^\s"'&,;]+))`)
	bearer = lazy.Pattern(`(?i)\bbearer ([\w.~+/=-]{8,})`)
	basic  = lazy.Pattern(`\bBasic ([A-Za-z0-9+/]{8,}=*)`)
	// Error messages name the variable that is missing: "no token: GITHUB_TOKEN".
	variableName = lazy.Pattern(`^[A-Z]+(_[A-Z]+)+\.?$`)
)

// Text masks credentials in free text: a log line, an error, a Markdown file.
func Text(text string) string {
	text = MaskTokens(text)
	if strings.Contains(text, "@") {
		for _, pattern := range []*regexp.Regexp{webUserInfo(), unescapedPassword(), databaseUserInfo(), otherUserInfo()} {
			text = maskMatches(text, groups(pattern, text, isLiteral))
		}
	}
	if strings.Contains(text, "--") {
		text = maskMatches(text, flagValues(text))
	}
	if strings.Contains(text, "earer ") {
		text = maskMatches(text, groups(bearer(), text, func(value string) bool { return hasDigit(value) && isLiteral(value) }))
	}
	if strings.Contains(text, "Basic ") {
		text = maskMatches(text, groups(basic(), text, isUserAndPassword))
	}
	if strings.ContainsAny(text, "=:") {
		text = maskMatches(text, assignments(text))
	}
	return text
}

// groups returns the first group that took part in each match, if keep accepts it.
func groups(pattern *regexp.Regexp, text string, keep func(string) bool) []Match {
	var matches []Match
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		if match := firstGroup(at[2:]); keep(text[match.Start:match.End]) {
			matches = append(matches, match)
		}
	}
	return matches
}

func firstGroup(bounds []int) Match {
	i := slices.IndexFunc(bounds, func(offset int) bool { return offset >= 0 })
	return Match{Start: bounds[i], End: bounds[i+1]}
}

// assignments finds the values in NAME=value and NAME: value whose name is a secret's.
func assignments(text string) []Match {
	var matches []Match
	for offset := 0; ; {
		end := strings.IndexAny(text[offset:], "=:")
		if end < 0 {
			return matches
		}
		end += offset
		before := strings.TrimRight(text[offset:end], " \t\"'\\")
		start := offset + len(before)
		for start > offset && (isWordByte(text[start-1]) || text[start-1] == '.') {
			start--
		}
		name := text[start : offset+len(before)]
		offset = end + 1
		if !IsSecretName(name) || opensReference(text[:start]) {
			continue
		}
		const maxValue = 8 << 10 // keeps the search linear on one endless line
		at := assignment().FindStringSubmatchIndex(text[start:min(len(text), end+maxValue)])
		if at == nil || start+at[4] > end {
			continue
		}
		value := firstGroup(at[6:])
		value.Start += start
		value.End += start
		scheme, rest := SplitScheme(text[value.Start:value.End])
		inProse := text[end] == ':' && at[10] >= 0 && scheme == "" && isProse(rest, text[value.End:])
		if isLiteral(rest) && !inProse {
			matches = append(matches, Match{Start: value.Start + len(scheme), End: value.End})
			offset = value.End
		}
	}
}

// opensReference also knows the escaped dollar sign of a wrapped entry.
func opensReference(before string) bool {
	return strings.HasSuffix(before, "${") || strings.HasSuffix(before, `\u0024{`)
}

// flagValues finds the value in "--token VALUE" within a command line.
func flagValues(text string) []Match {
	var matches []Match
	for _, at := range flagValue().FindAllStringSubmatchIndex(text, -1) {
		flag := text[at[2]:at[3]]
		value := strings.TrimRight(text[at[4]:at[5]], `\`)
		inUsageLine := value == strings.ToUpper(value) && !hasDigit(value)
		// After clinectl's own --secret comes a name.
		namesSecret := flag == "--secret" && strings.Contains(text[:at[2]], "clinectl")
		isOnlyText := inUsageLine || namesSecret || isOption(flag, value) || isProse(value, text[at[5]:])
		if holdsNamedSecret(flag, value) && !isOnlyText {
			matches = append(matches, Match{Start: at[4], End: at[4] + len(value)})
		}
	}
	return matches
}

// isProse tells "invalid token: please log in" from "token: hunter".
func isProse(word, after string) bool {
	return variableName().MatchString(word) || strings.HasPrefix(after, " ") && !hasDigit(word) && len(word) < 16
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// maskMatches replaces matches, which are in order, and keeps their line ends.
func maskMatches(text string, matches []Match) string {
	if len(matches) == 0 {
		return text
	}
	var masked strings.Builder
	done := 0
	for _, match := range matches {
		if match.Start >= done {
			masked.WriteString(text[done:match.Start] + Mask + strings.Repeat("\n", strings.Count(text[match.Start:match.End], "\n")))
			done = match.End
		}
	}
	return masked.String() + text[done:]
}

// isUserAndPassword tells the credentials of HTTP's Basic scheme from a word that follows "Basic".
func isUserAndPassword(encoded string) bool {
	plain, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	isText := err == nil && utf8.Valid(plain) && !bytes.ContainsFunc(plain, unicode.IsControl)
	return isText && bytes.Contains(plain, []byte(":"))
}
