package redact

import (
	"cmp"
	"slices"
	"strings"
)

// Match is a credential in a text, by byte offsets.
type Match struct {
	Start, End int
	Kind       string // for a message: "a GitHub token"
}

// Each shape is found by a fast search for its marker: a pattern over whole files costs 8 times reading them.
var tokenShapes = []struct {
	kind, marker string
	prefixes     []string
	minTail      int
}{
	{"a GitHub token", "gh", []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_"}, 20},
	{"a GitHub token", "_pat_", []string{"github_pat_"}, 20},
	{"a GitLab token", "glpat-", []string{"glpat-"}, 20},
	{"an API key", "k-", []string{"sk-"}, 20},
	{"a Stripe key", "_live_", []string{"sk_live_", "rk_live_"}, 16},
	{"a Slack token", "xox", []string{"xoxb-", "xoxp-", "xoxa-", "xoxs-"}, 16},
	{"an AWS access key", "KIA", []string{"AKIA"}, 16},
	{"a Google API key", "Iza", []string{"AIza"}, 35},
	{"an npm token", "pm_", []string{"npm_"}, 36},
	{"a Hugging Face token", "f_", []string{"hf_"}, 34},
	{"a JSON web token", "J", []string{"eyJ"}, 40},
}

// Tokens finds, in order, the credentials that their form alone gives away.
func Tokens(text string) []Match {
	matches := privateKeys(text)
	for _, shape := range tokenShapes {
		for offset := 0; ; {
			i := strings.Index(text[offset:], shape.marker)
			if i < 0 {
				break
			}
			start := offset + i - strings.Index(shape.prefixes[0], shape.marker)
			offset += i + len(shape.marker)
			if start < 0 || start > 0 && isWordByte(text[start-1]) ||
				!slices.ContainsFunc(shape.prefixes, func(prefix string) bool { return strings.HasPrefix(text[start:], prefix) }) {
				continue
			}
			for offset < len(text) && (isWordByte(text[offset]) || shape.marker == "J" && text[offset] == '.') {
				offset++
			}
			if tail := text[start+len(shape.prefixes[0]) : offset]; len(tail) >= shape.minTail && !isExample(tail) {
				matches = append(matches, Match{Start: start, End: offset, Kind: shape.kind})
			}
		}
	}
	slices.SortFunc(matches, func(a, b Match) int { return cmp.Compare(a.Start, b.Start) })
	return matches
}

// MaskTokens masks only what Tokens finds, which is too plain a word to hide anything else.
func MaskTokens(text string) string { return maskMatches(text, Tokens(text)) }

func isWordByte(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '-'
}

func isExample(tail string) bool {
	lower := strings.ToLower(tail)
	plainWords := !hasDigit(tail) && tail == lower && strings.ContainsAny(tail, "-_")
	return plainWords || strings.Contains(lower, "example") || strings.Contains(lower, "xxxxxx") || IsPlaceholder(tail)
}

func privateKeys(text string) []Match {
	const opening, minBody = "PRIVATE KEY-----", 48
	var matches []Match
	for offset := 0; ; {
		i := strings.Index(text[offset:], opening)
		if i < 0 {
			return matches
		}
		offset += i + len(opening)
		body, _, closed := strings.Cut(text[offset:], "-----")
		if closed && len(body) >= minBody && strings.HasPrefix(text[offset+len(body):], "-----END") {
			matches = append(matches, Match{Start: offset, End: offset + len(body), Kind: "a private key"})
		}
	}
}
