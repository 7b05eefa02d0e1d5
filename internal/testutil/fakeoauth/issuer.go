package fakeoauth

import (
	"crypto/rand"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"
)

const (
	tenant        = "/tenant/v2.0"
	offlineAccess = "offline_access"
)

func (s *Server) issuerRoutes() http.Handler {
	mux := http.NewServeMux()
	switch {
	case s.quirks.OpenID:
		mux.HandleFunc(tenant+"/.well-known/openid-configuration", s.describeIssuer)
	case !s.quirks.NoMetadata:
		mux.HandleFunc("/.well-known/oauth-authorization-server", s.describeIssuer)
	}
	// With metadata the endpoints are elsewhere, so that only a client which has read it finds them.
	prefix := "/oauth"
	if s.quirks.NoMetadata {
		prefix = ""
	}
	mux.HandleFunc("POST "+prefix+"/register", s.register)
	mux.HandleFunc("GET "+prefix+"/authorize", s.authorize)
	mux.HandleFunc("POST "+prefix+"/token", s.issueTokens)
	return mux
}

func (s *Server) describeIssuer(w http.ResponseWriter, r *http.Request) {
	q := s.quirks
	own := "http://" + r.Host
	if q.Down || q.OtherIssuer && own == s.other.URL {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	// Each of these is the first issuer's own address, unless a quirk makes it the other's.
	otherIf := func(quirk bool) string {
		if quirk {
			return s.other.URL
		}
		return own
	}
	loginPage := otherIf(q.Gateway || q.BorrowedLogin || q.MixedUp) + "/oauth/authorize"
	if q.PolicyInQuery {
		loginPage += "?p=signin"
	}
	metadata := object{
		"issuer":                   otherIf(q.OtherIssuer || q.Gateway || q.BorrowedLogin),
		"authorization_endpoint":   loginPage,
		"token_endpoint":           otherIf(q.Gateway) + "/oauth/token",
		"response_types_supported": []string{"code"},
		"scopes_supported":         []string{"read", offlineAccess},

		"authorization_response_iss_parameter_supported": q.PromisesIssuer,
	}
	if q.OpenID {
		metadata["issuer"] = own + "/{tenantid}/v2.0"
		metadata["jwks_uri"] = own + "/keys"
		metadata["subject_types_supported"] = []string{"pairwise"}
		metadata["id_token_signing_alg_values_supported"] = []string{"RS256"}
	}
	if !q.NoRegistration {
		metadata["registration_endpoint"] = own + "/oauth/register"
	}
	if q.OnlyPlainPKCE {
		metadata["code_challenge_methods_supported"] = []string{"plain"}
	} else if !q.OmitsPKCE {
		metadata["code_challenge_methods_supported"] = []string{"S256"}
	}
	if q.SecretInForm && !q.HidesMethod {
		metadata["token_endpoint_auth_methods_supported"] = []string{"client_secret_post"}
	}
	if q.SecretInHeader && !q.HidesMethod {
		metadata["token_endpoint_auth_methods_supported"] = []string{"client_secret_basic"}
	}
	s.answer(w, http.StatusOK, metadata)
}

func (s *Server) register(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	scope := gjson.GetBytes(body, "scope").Str
	if s.quirks.RefusesClients {
		http.Error(w, "Forbidden", http.StatusForbidden)
		return
	}
	if s.quirks.RefusesOffline && strings.Contains(scope, offlineAccess) {
		s.answer(w, http.StatusBadRequest, object{"error": "invalid_client_metadata"})
		return
	}
	id := "client-" + rand.Text()
	registered := client{scope: scope}
	answer := object{
		"client_id":     id,
		"scope":         scope,
		"redirect_uris": gjson.GetBytes(body, "redirect_uris").Value(),
	}
	if s.quirks.SecretInForm || s.quirks.SecretInHeader {
		registered.secret = ClientSecret
		answer["client_secret"] = ClientSecret
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clients[id] = registered
	if s.quirks.RegistersWith200 {
		s.answer(w, http.StatusOK, answer)
		return
	}
	s.answer(w, http.StatusCreated, answer)
}

// authorize is a login page at which the person agrees at once.
func (s *Server) authorize(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	query := r.URL.Query()
	answer := url.Values{"state": {query.Get("state")}}
	if problem := s.problemWith(query); problem != "" {
		answer.Set("error", problem)
	} else {
		code := s.newToken("code")
		s.codes[code] = grant{query.Get("client_id"), query.Get("code_challenge"), query.Get("scope")}
		answer.Set("code", code)
	}
	if s.quirks.Gateway || s.quirks.MixedUp || s.quirks.OtherIssuer {
		answer.Set("iss", s.other.URL)
	}
	http.Redirect(w, r, query.Get("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

// problemWith returns the OAuth error for a request at the login page, or "".
func (s *Server) problemWith(query url.Values) string {
	registered, known := s.clients[query.Get("client_id")]
	scopes := strings.Fields(query.Get("scope"))
	isUnregistered := func(scope string) bool { return !strings.Contains(registered.scope, scope) }
	switch {
	case !known:
		return "unauthorized_client"
	case query.Get("code_challenge_method") != "S256":
		return "invalid_request"
	case s.quirks.PolicyInQuery && query.Get("p") != "signin":
		return "invalid_request"
	case query.Get("resource") != s.resourceName():
		return "invalid_target"
	case s.quirks.OnlyRegisteredScopes && slices.ContainsFunc(scopes, isUnregistered):
		return "invalid_scope"
	case s.quirks.DeniesOffline && slices.Contains(scopes, offlineAccess):
		return "invalid_scope"
	}
	return ""
}

func (s *Server) issueTokens(w http.ResponseWriter, r *http.Request) {
	if s.quirks.RedirectsTokens && "http://"+r.Host != s.other.URL {
		http.Redirect(w, r, s.other.URL+r.URL.Path, http.StatusTemporaryRedirect)
		return
	}
	status, answer, isHeld := s.redeem(r)
	if isHeld {
		select {
		case s.refreshHeld <- struct{}{}:
		default:
		}
		time.Sleep(3 * time.Second)
	}
	s.answer(w, status, answer)
}

// redeem spends a code or a refresh token. Each works only once.
func (s *Server) redeem(r *http.Request) (status int, answer object, isHeld bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tokenRequests++
	clientID, proven := s.authenticate(r)
	if !proven {
		return http.StatusUnauthorized, object{"error": "invalid_client"}, false
	}
	if r.FormValue("resource") != s.resourceName() {
		return http.StatusBadRequest, object{"error": "invalid_target"}, false
	}

	isRefresh := r.FormValue("grant_type") == "refresh_token"
	granted, valid := s.refreshTokens[r.FormValue("refresh_token")]
	if !isRefresh {
		granted = s.codes[r.FormValue("code")]
		valid = granted.challenge == oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier"))
	}
	delete(s.codes, r.FormValue("code"))
	delete(s.refreshTokens, r.FormValue("refresh_token"))
	if !valid || granted.clientID != clientID {
		return http.StatusBadRequest, object{"error": "invalid_grant"}, false
	}
	return http.StatusOK, s.newTokens(granted), isRefresh && s.holdsRefresh
}

func (s *Server) authenticate(r *http.Request) (clientID string, proven bool) {
	id, secret, inHeader := r.BasicAuth()
	if !inHeader {
		id = r.FormValue("client_id")
		secret = r.FormValue("client_secret")
	}
	registered, known := s.clients[id]
	inWrongPlace := inHeader && s.quirks.SecretInForm || !inHeader && s.quirks.SecretInHeader
	return id, known && secret == registered.secret && !inWrongPlace
}

func (s *Server) newTokens(granted grant) object {
	access := s.newToken("access")
	s.accessTokens[access] = true
	answer := object{"access_token": access, "token_type": "bearer", "expires_in": 3600}
	if s.quirks.OddLifetime {
		answer["expires_in"] = "3599.5"
	}
	if !s.quirks.NeedsOffline || strings.Contains(granted.scope, offlineAccess) {
		refresh := s.newToken("refresh")
		s.refreshTokens[refresh] = granted
		answer["refresh_token"] = refresh
	}
	return answer
}
