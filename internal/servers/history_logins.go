package servers

import (
	"bytes"
	"slices"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/mcp/login"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/store"
)

// knownLogin is an OAuth login whose tokens the history must not hold.
type knownLogin struct {
	secret string // where it is kept; empty after a logout
	grant  login.Grant
	// server is set in the run that stores or ends the login. Its entry's older tokens go too.
	server string
}

// tokenForms are the fields of an entry's "oauth" that are credentials. They are also the forms
// that the history's gaps have for them.
var tokenForms = []string{
	"tokens.access_token", "tokens.refresh_token", "tokens.id_token", "clientInformation.client_secret",
}

func isTokenForm(form string) bool { return slices.Contains(tokenForms, form) }

// tokenOf returns one credential of a stored login, or "" if that is gone.
func tokenOf(stored, form string) string {
	grant, err := login.Decode(stored)
	if err != nil {
		return ""
	}
	return gjson.Get(grant.ForEntry(), form).Str
}

// forgetLogin keeps a login that is being ended out of the history, also of this command.
func (h *HistoryMasker) forgetLogin(server string, grant login.Grant) {
	h.load()
	h.logins = append(h.logins, knownLogin{grant: grant, server: server})
}

func (k knownLogin) matches(server string, grant login.Grant) bool {
	ours := k.grant.State.Tokens
	theirs := grant.State.Tokens
	sameToken := ours.Access == theirs.Access || ours.Refresh != "" && ours.Refresh == theirs.Refresh
	return sameToken || k.server == server && k.grant.Origin == grant.Origin
}

// findLogins returns the tokens of known logins that Cline keeps in the entries of a file.
func (h *HistoryMasker) findLogins(data []byte) []store.Credential {
	if len(h.logins) == 0 || !bytes.Contains(data, []byte("access_token")) {
		return nil
	}
	doc := config.ParseLeniently(data)
	if doc == nil {
		return nil
	}
	var found []store.Credential
	for _, entry := range doc.Entries {
		grant, err := login.FromEntry(entry.Login(), wrap.Inner(entry.Server()).URL)
		if err != nil {
			continue
		}
		for _, known := range slices.Backward(h.logins) {
			if known.matches(entry.Name, grant) {
				found = append(found, tokensIn(data, entry, known.secret)...)
				break
			}
		}
	}
	return found
}

// tokensIn returns every place in a file where one of an entry's tokens stands.
func tokensIn(data []byte, entry config.Entry, secret string) []store.Credential {
	var found []store.Credential
	for _, form := range tokenForms {
		token := gjson.Get(entry.Login().State, form)
		if token.Str == "" {
			continue
		}
		for at := 0; ; at += len(token.Raw) {
			next := bytes.Index(data[at:], []byte(token.Raw))
			if next < 0 {
				break
			}
			at += next
			gap := store.Gap{At: at + 1, Secret: secret, Form: form} // the quotes stay
			found = append(found, store.Credential{Gap: gap, Length: len(token.Raw) - 2})
		}
	}
	return found
}

// withoutEmptyLogins removes what is left of the logins whose tokens are gone.
func withoutEmptyLogins(data []byte) []byte {
	doc, err := config.Parse(data)
	if err != nil {
		return data
	}
	for _, entry := range doc.Entries {
		old := entry.Login()
		if !old.HasTokens() || old.AccessToken() != "" {
			continue
		}
		if edited, err := config.SetLogin(data, entry.Name, config.Login{Client: old.Client}); err == nil {
			data = edited
		}
	}
	return data
}
