package probe

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/jsontext"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/redact"
)

// addStoredSecrets has the values that a wrapped entry takes from the store masked too, since the
// server may repeat one. If one is missing, the proxy says so.
func (l *launch) addStoredSecrets(ctx context.Context) {
	spec, wrapped, err := wrap.Read(l.Server)
	if wrapped && err == nil {
		resolved, _ := wrap.Resolve(ctx, l.env, spec)
		l.secrets = slices.Concat(l.secrets, resolved.Secrets)
	}
}

// maskJSON hides the credentials that the server was given wherever its data repeats them. Unlike a
// message, data gets no guesswork: a file that a tool reads out must not change for looking like a
// key.
func (l launch) maskJSON(value gjson.Result) gjson.Result {
	const minLength = 6
	var pairs []string
	for _, secret := range l.secrets {
		// A secret with odd characters may be spelled in several ways, so only the decoded strings
		// can tell.
		odd := strings.ContainsFunc(secret, mayBeEscaped)
		if len(secret) >= minLength && (odd || strings.Contains(value.Raw, secret)) {
			pairs = append(pairs, secret, redact.Mask)
		}
	}
	if pairs == nil || l.reveal {
		return value
	}
	return gjson.Parse(jsontext.MapStrings(value.Raw, strings.NewReplacer(pairs...).Replace))
}

func mayBeEscaped(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\/<>&`, r) }
