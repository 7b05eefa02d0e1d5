// Package fakeoauth is an MCP server behind an authorization server, both on loopback. Each can be
// as odd as the ones that companies run.
//
// A test steers them with a GET of these paths at the MCP server:
//
//	/expire        every access token stops working
//	/revoke        every refresh token stops working too
//	/hold-refresh  the answer to each later refresh takes three seconds
//	/await-refresh answers once such a refresh has spent its token
package fakeoauth

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	"clinectl/internal/testutil/fakemcp"
)

// The app that is registered beforehand. The secret has characters that escaping would change.
const (
	ClientID     = "team-app"
	ClientSecret = "c0nfidential+/=key"
)

// Quirks are the ways in which the servers depart from the usual. The zero value has none.
type Quirks struct {
	// The MCP server.
	SSE              bool // it speaks the older transport
	OpenHandshake    bool // it asks for a token only after initialize, and demands its session
	UnquotedMetadata bool // its refusal names the metadata without quotes
	BareChallenge    bool // its refusal names no metadata, which is at the well-known address
	ResourceIsOrigin bool // its metadata is for the whole origin
	ForeignResource  bool // its metadata is for another server
	NoResource       bool // it has no metadata, is its own issuer, and refuses a resource parameter
	NoMetadata       bool // as NoResource, and the issuer has only the default endpoints

	// The authorization server's metadata.
	OpenID         bool // it is OpenID Connect's, below a tenant's path
	IssuerSlash    bool // the issuer is named with a slash at its end
	OtherIssuer    bool // it names another issuer, which has no metadata
	Gateway        bool // it is a copy of another issuer's, who names itself in the answer
	BorrowedLogin  bool // it has another issuer's name and login page, but its own token endpoint
	MixedUp        bool // it has its own name and token endpoint, but another issuer's login page
	OmitsPKCE      bool // it does not mention PKCE, which is demanded all the same
	OnlyPlainPKCE  bool
	PromisesIssuer bool // it says that answers name their issuer, and they do not
	PolicyInQuery  bool // the login page has a parameter of its own
	WrongTypes     bool // every JSON answer is called text/plain
	Down           bool // it answers 503

	// Registration and scopes.
	NoRegistration       bool
	RefusesClients       bool // registration answers 403
	RegistersWith200     bool
	OnlyRegisteredScopes bool // a client may ask only for the scopes that it registered
	RefusesOffline       bool // offline_access is advertised, and refused at registration
	DeniesOffline        bool // offline_access is registered, and refused at the login page
	NeedsOffline         bool // there is no refresh token without offline_access

	// The token endpoint.
	SecretInForm    bool // clients get a secret, which is taken only in the form
	SecretInHeader  bool // clients get a secret, which is taken only in the header, unescaped
	HidesMethod     bool // the metadata does not say how a secret is taken
	OddLifetime     bool // expires_in is a string with a fraction
	LongTokens      bool // a login has over 5 kB
	RedirectsTokens bool // it redirects to another origin
}

// Server is the two servers. Close it when done.
type Server struct {
	URL string // of the MCP server

	quirks   Quirks
	resource *httptest.Server
	issuer   *httptest.Server
	other    *httptest.Server // a second issuer, for the quirks that need one

	mu            sync.Mutex
	clients       map[string]client
	codes         map[string]grant
	refreshTokens map[string]grant
	accessTokens  map[string]bool
	tokenRequests int
	holdsRefresh  bool
	refreshHeld   chan struct{}
}

type client struct {
	secret string
	scope  string
}

type grant struct {
	clientID  string
	challenge string
	scope     string
}

// Start starts the servers.
func Start(quirks Quirks) (*Server, error) {
	transport := "http"
	if quirks.SSE {
		transport = "sse"
	}
	tools, err := fakemcp.Handler(transport)
	if err != nil {
		return nil, err
	}
	quirks.NoResource = quirks.NoResource || quirks.NoMetadata
	s := &Server{
		quirks:        quirks,
		clients:       map[string]client{ClientID: {secret: ClientSecret, scope: "read"}},
		codes:         map[string]grant{},
		refreshTokens: map[string]grant{},
		accessTokens:  map[string]bool{},
		refreshHeld:   make(chan struct{}, 1),
	}
	s.resource = httptest.NewServer(s.resourceRoutes(tools))
	s.issuer = httptest.NewServer(s.issuerRoutes())
	s.other = httptest.NewServer(s.issuerRoutes())
	s.URL = s.resource.URL + "/mcp"
	return s, nil
}

// Close stops the servers.
func (s *Server) Close() {
	for _, server := range []*httptest.Server{s.resource, s.issuer, s.other} {
		server.CloseClientConnections()
		server.Close()
	}
}

// TokenRequests returns how often a token endpoint was sent a code or a refresh token.
func (s *Server) TokenRequests() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tokenRequests
}

// Expire makes every access token stop working.
func (s *Server) Expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.accessTokens)
}

type object = map[string]any

func (s *Server) answer(w http.ResponseWriter, status int, body object) {
	contentType := "application/json"
	if s.quirks.WrongTypes {
		contentType = "text/plain"
	}
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

func (s *Server) newToken(kind string) string {
	if s.quirks.LongTokens {
		return kind + "-" + strings.Repeat(rand.Text(), 100)
	}
	return kind + "-" + rand.Text()
}
