package config

import (
	"github.com/nlnwa/whatwg-url/url"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

const (
	loginClientKey = "oauthClient"
	loginStateKey  = "oauth"
)

// Login is the OAuth login that Cline keeps in an entry. Each part is a JSON object, or empty.
type Login struct {
	Client string // a client that was registered beforehand
	State  string // the tokens, and what Cline noted on the way to them
}

// Login returns the entry's login.
func (e Entry) Login() Login {
	object := func(key string) string {
		if value := Field(e.Value, key); value.IsObject() {
			return value.Raw
		}
		return ""
	}
	return Login{Client: object(loginClientKey), State: object(loginStateKey)}
}

// UsesOAuth reports whether the entry relies on Cline's own OAuth login.
func (e Entry) UsesOAuth() bool {
	login := e.Login()
	wantsLogin := Field(gjson.Parse(login.State), "authorizationRequired").Type == gjson.True
	return login.Client != "" || login.HasTokens() || wantsLogin
}

// HasTokens reports whether the login was completed.
func (l Login) HasTokens() bool { return l.tokens().IsObject() }

// AccessToken returns the token that Cline sends, if there is one.
func (l Login) AccessToken() string { return Field(l.tokens(), "access_token").Str }

func (l Login) tokens() gjson.Result { return Field(gjson.Parse(l.State), "tokens") }

func (l Login) fields() []Setting {
	return []Setting{{loginClientKey, l.Client}, {loginStateKey, l.State}}
}

// AddTo returns an encoded entry with this login in it.
func (l Login) AddTo(entry string) string {
	for _, field := range l.fields() {
		if field.Raw != "" {
			entry, _ = sjson.SetRaw(entry, field.Key, field.Raw) // it fails only on an empty path
		}
	}
	return entry
}

// SetLogin rewrites the parts of an entry's login that differ. A name that is not there changes nothing.
func SetLogin(data []byte, name string, login Login) ([]byte, error) {
	doc, err := Parse(data)
	if err != nil {
		return nil, err
	}
	entry, ok := doc.Lookup(name)
	if !ok {
		return data, nil
	}
	return Set(data, []string{ServersKey, name}, changedFields(entry.Login().fields(), login.fields())...)
}

// Origin returns the part of a URL to which a login belongs, in the one spelling that JavaScript gives it.
func Origin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	return parsed.Protocol() + "//" + parsed.Host()
}

// SharesLogin reports whether a login for s may go to other. Tokens must not reach another origin.
func (s Server) SharesLogin(other Server) bool { return Origin(s.URL) == Origin(other.URL) }

// ClientCredentials returns the id and the secret of the client that was registered beforehand.
func (l Login) ClientCredentials() (id, secret string) {
	client := gjson.Parse(l.Client)
	return Field(client, "clientId").Str, Field(client, "clientSecret").Str
}

// WithClientID returns the login with this client, or as it is for an empty id.
// Another client's secret does not carry over.
func (l Login) WithClientID(id string) Login {
	current, _ := l.ClientCredentials()
	if id == "" || id == current {
		return l
	}
	return l.WithClient(id, "")
}

// WithClient returns the login with this client. The secret may be empty.
func (l Login) WithClient(id, secret string) Login {
	if currentID, currentSecret := l.ClientCredentials(); id == currentID && secret == currentSecret {
		return l
	}
	client := map[string]string{"clientId": id}
	if secret != "" {
		client["clientSecret"] = secret
	}
	l.Client = Raw(client)
	return l
}
