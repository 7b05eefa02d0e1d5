package redact

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
)

// Known holds values that are known to be credentials, so that they are masked wherever a server repeats them.
type Known []string

// Hidden returns the parts of value that masked hides. Masked is what this package made of value.
func Hidden(value, masked string) Known {
	var hidden Known
	shown := strings.Split(masked, Mask)
	value = strings.TrimPrefix(value, shown[0])
	for i, next := range shown[1:] {
		secret := strings.TrimSuffix(value, next)
		rest := ""
		if i < len(shown)-2 {
			secret, rest, _ = strings.Cut(value, next)
		}
		hidden = append(hidden, secret)
		value = rest
	}
	return hidden
}

// Text masks the known values, and then all that the package's Text masks.
func (k Known) Text(text string) string { return Text(k.MaskValues(text)) }

// MaskValues masks the known values alone, also as a URL or JSON spells them.
func (k Known) MaskValues(text string) string {
	const minLength = 4 // masking "1" everywhere would leave nothing readable
	values := slices.Clone(k)
	for _, secret := range k {
		if plain, err := url.PathUnescape(secret); err == nil && plain != secret { // a URL's password arrives decoded
			values = append(values, plain)
		}
	}
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range values {
		if len(secret) >= minLength {
			text = strings.ReplaceAll(text, secret, Mask+strings.Repeat("\n", strings.Count(secret, "\n")))
			for _, spelling := range escapedForms(secret) {
				text = strings.ReplaceAll(text, spelling, Mask)
			}
		}
	}
	return text
}

func escapedForms(secret string) []string {
	inQuery := url.QueryEscape(secret)
	if inQuery == secret { // what a query leaves alone, a path and JSON do too
		return nil
	}
	quoted, _ := json.Marshal(secret) // a string always encodes
	forHTML := string(quoted[1 : len(quoted)-1])
	inJSON := strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(forHTML)
	return []string{inQuery, url.PathEscape(secret), forHTML, inJSON, strings.ReplaceAll(inJSON, "/", `\/`)}
}
