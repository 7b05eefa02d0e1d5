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

type tokenShape struct {
	kind     string
	prefixes []string
	minTail  int
}

// The shapes are grouped by a byte that their prefixes hold, though not first, and that prose seldom
// does. One fast search for it serves the group: a pattern over whole files costs 8 times reading them.
var tokenGroups = []struct {
	marker byte
	shapes []tokenShape
}{
	{'_', []tokenShape{
		{"a GitHub token", []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"}, 20},
		{"a Stripe key", []string{"sk_live_", "rk_live_"}, 16},
		{"an npm token", []string{"npm_"}, 36},
		{"a Hugging Face token", []string{"hf_"}, 34},
		{"an API key", []string{"ntn_", "lin_api_", "figd_", "sntrys_", "sntryu_", "sbp_", "dop_v1_", "shpat_", "whsec_"}, 32},
	}},
	{'-', []tokenShape{
		{"a GitLab token", []string{"glpat-"}, 20},
		{"an API key", []string{"sk-"}, 20},
		{"a Slack token", []string{"xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-"}, 16},
		{"a Google client secret", []string{"GOCSPX-"}, 24},
	}},
	{'I', []tokenShape{{"an AWS access key", []string{"AKIA"}, 16}, {"a Google API key", []string{"AIza"}, 35}}},
	{'J', []tokenShape{{"a JSON web token", []string{"eyJ"}, 40}}},
}

// Tokens finds, in order, the credentials that their form alone gives away.
func Tokens(text string) []Match {
	matches := append(privateKeys(text), webhooks(text)...)
	for _, group := range tokenGroups {
		for offset := 0; ; {
			i := strings.IndexByte(text[offset:], group.marker)
			if i < 0 {
				break
			}
			start := offset + i
			offset = start + 1
			if start == 0 || !isWordByte(text[start-1]) {
				continue
			}
			for start > 0 && isWordByte(text[start-1]) {
				start--
			}
			for offset < len(text) && isWordByte(text[offset]) {
				offset++
			}
			match, ok := tokenAt(text, start, offset, group.shapes)
			offset = match.End
			if ok {
				matches = append(matches, match)
			}
		}
	}
	slices.SortFunc(matches, func(a, b Match) int { return cmp.Compare(a.Start, b.Start) })
	return matches
}

// tokenAt reports whether the word from start to end begins a real token. The search goes on from the match's end either way.
func tokenAt(text string, start, end int, shapes []tokenShape) (Match, bool) {
	for _, shape := range shapes {
		for _, prefix := range shape.prefixes {
			if !strings.HasPrefix(text[start:end], prefix) {
				continue
			}
			for prefix == "eyJ" && end < len(text) && (isWordByte(text[end]) || text[end] == '.') {
				end++
			}
			tail := text[start+len(prefix) : end]
			return Match{Start: start, End: end, Kind: shape.kind}, len(tail) >= shape.minTail && !isExample(tail)
		}
	}
	return Match{End: end}, false
}

// MaskTokens masks only the credentials that their form gives away. Each is one word, so its mask hides nothing else.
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
