// Package redact says what counts as a credential, and masks it. Masking never adds or removes a line.
package redact

import (
	"slices"
	"strings"
	"unicode"
)

// Mask stands in for a credential.
const Mask = "********"

var (
	secretWords    = []string{"key", "keys", "auth", "pass", "pwd", "pat", "sig", "jwt", "dsn", "bearer", "session", "tokens", "verifier"}
	secretSuffixes = []string{
		"token", "secret", "secrets", "password", "passwd", "passphrase", "apikey", "accesskey", "secretkey", "privatekey",
		"credential", "credentials", "authorization", "cookie", "signature", "sessionid",
	}
	// A name that ends in one of these describes a credential without holding one: TOKEN_FILE, AUTH_MODE.
	describingWords = []string{
		"file", "path", "dir", "url", "uri", "endpoint", "host", "domain", "mode", "type", "method", "provider", "scheme", "sock",
		"id", "name", "user", "username", "email", "header", "prefix", "env", "var", "region", "scope", "scopes", "store",
		"limit", "count", "ttl", "timeout", "port", "enabled", "disabled", "required",
	}
)

// IsSecretName reports whether a variable, header, flag or field of this name holds a credential.
func IsSecretName(name string) bool {
	words := splitWords(name)
	if len(words) == 0 || name == "PWD" || words[0] == "max" || words[0] == "no" || slices.Contains(words, "public") {
		return false
	}
	if isDescribing(words) {
		return strings.HasSuffix(strings.Join(words, ""), "sessionid")
	}
	return slices.ContainsFunc(words, func(word string) bool {
		word = strings.TrimRight(word, "0123456789")
		return slices.Contains(secretWords, word) ||
			slices.ContainsFunc(secretSuffixes, func(suffix string) bool { return strings.HasSuffix(word, suffix) })
	})
}

func isDescribing(words []string) bool {
	return len(words) > 0 && slices.Contains(describingWords, words[len(words)-1])
}

// splitWords gives the lower-case words of snake_case, kebab-case and camelCase alike.
func splitWords(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// identifierWords end the name of a value that is long and random, and yet no secret.
var identifierWords = []string{
	"sha", "sha1", "sha256", "hash", "digest", "commit", "rev", "ref", "version", "ids", "uuid", "guid",
	"tenant", "account", "project", "org", "workspace", "database", "page", "folder", "zone", "address",
}

// namesIdentifier reports whether a name says that its value identifies something.
func namesIdentifier(name string) bool {
	words := splitWords(name)
	if slices.Contains(words, "webhook") {
		return false // a webhook's address is its credential
	}
	return isDescribing(words) || slices.Contains(identifierWords, last(words))
}
