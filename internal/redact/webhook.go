package redact

import (
	"strings"

	"clinectl/internal/lazy"
)

// webhookAddress matches the addresses that let anyone who knows them post or call. Its group is the secret part.
var webhookAddress = lazy.Pattern(`(?:` +
	`hooks\.slack\.com/(?:services|workflows|triggers)/(?:\w+/){2,3}|` +
	`discord(?:app)?\.com/api/(?:v\d+/)?webhooks/\d+/|` +
	`webhook\.office\.com/webhookb2/[\w@-]+/IncomingWebhook/|` +
	`mcp\.zapier\.com/api/mcp/s/|` +
	`api\.telegram\.org/bot\d+:` +
	`)([\w=-]{16,})`)

// webhooks finds the secret parts of such addresses.
func webhooks(text string) []Match {
	const longestAddress = 400
	var matches []Match
	// The pattern is slow, so it sees only the addresses in the text.
	for offset := 0; ; {
		found := strings.Index(text[offset:], "://")
		if found < 0 {
			return matches
		}
		offset += found + len("://")
		address := text[offset:min(len(text), offset+longestAddress)]
		if end := strings.IndexAny(address, " \n\""); end >= 0 {
			address = address[:end]
		}
		if match, ok := webhookSecret(address); ok {
			match.Start += offset
			match.End += offset
			matches = append(matches, match)
		}
		offset += len(address)
	}
}

func webhookSecret(address string) (Match, bool) {
	mayMatch := strings.Contains(address, "hook") || strings.Contains(address, "zapier") || strings.Contains(address, "telegram")
	if !mayMatch {
		return Match{}, false
	}
	at := webhookAddress().FindStringSubmatchIndex(address)
	if at == nil || isExample(address[at[2]:at[3]]) {
		return Match{}, false
	}
	return Match{Start: at[2], End: at[3], Kind: "a secret address, such as a webhook's"}, true
}
