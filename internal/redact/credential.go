package redact

import (
	"cmp"
	"slices"
	"strings"

	"clinectl/internal/lazy"
)

// Credentials is Tokens, and also the bearer tokens and passwords in URLs that look too real to be
// examples. It is sure enough to warn on in documentation, where Text would mask far more.
func Credentials(text string) []Match {
	matches := slices.Concat(Tokens(text), bearerTokens(text), urlPasswords(text))
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(a.Start, b.Start) })
	return slices.CompactFunc(matches, func(a, b Match) bool { return a.Start == b.Start })
}

func bearerTokens(text string) (matches []Match) {
	const scheme = "Bearer "
	for end := 0; ; {
		i := strings.Index(text[end:], scheme)
		if i < 0 {
			return matches
		}
		start := end + i + len(scheme)
		for end = start; end < len(text) && isWordByte(text[end]); {
			end++
		}
		shortened := strings.HasPrefix(text[end:], "..") || strings.HasPrefix(text[end:], "…")
		if token := text[start:end]; looksRandom(token) && !isExample(token) && !shortened {
			matches = append(matches, Match{Start: start, End: end, Kind: "a bearer token"})
		}
	}
}

var (
	passwordAtEnd   = lazy.Pattern(`://[\w.%+-]*:([\w.%+!~=-]{10,})$`)
	examplePassword = lazy.Pattern(`(?i)pass(word|wd)|secret|token|123456|^%`)
	exampleHost     = lazy.Pattern(`^(localhost|127\.|[\w.-]*example\b)`)
)

func urlPasswords(text string) (matches []Match) {
	const maxUserInfo = 256
	for from := 0; ; {
		i := strings.IndexByte(text[from:], '@')
		if i < 0 {
			return matches
		}
		at := from + i
		before := text[max(from, at-maxUserInfo):at]
		from = at + 1
		before = before[strings.LastIndexAny(before, " \n")+1:]
		if !strings.Contains(before, "://") {
			continue
		}
		found := passwordAtEnd().FindStringSubmatch(before)
		if found == nil || exampleHost().MatchString(text[from:min(len(text), from+maxUserInfo)]) {
			continue
		}
		if password := found[1]; hasDigit(password) && !examplePassword().MatchString(password) && !isExample(password) {
			matches = append(matches, Match{Start: at - len(password), End: at, Kind: "a password"})
		}
	}
}
