package fakeoauth

import (
	"bytes"
	"io"
	"net/http"
	"strings"
)

const wellKnownResource = "/.well-known/oauth-protected-resource"

func (s *Server) resourceRoutes(tools http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/mcp", s.guard(tools))
	mux.Handle("/mcp/", s.guard(tools))
	switch {
	case s.quirks.NoResource:
		mux.Handle("/", s.issuerRoutes())
	case s.quirks.BareChallenge:
		mux.HandleFunc(wellKnownResource, s.describeResource)
	default:
		mux.HandleFunc("/about", s.describeResource)
	}

	mux.HandleFunc("/expire", func(http.ResponseWriter, *http.Request) { s.Expire() })
	mux.HandleFunc("/revoke", func(http.ResponseWriter, *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		clear(s.accessTokens)
		clear(s.refreshTokens)
	})
	mux.HandleFunc("/hold-refresh", func(http.ResponseWriter, *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.holdsRefresh = true
	})
	mux.HandleFunc("/await-refresh", func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-s.refreshHeld:
		case <-r.Context().Done():
		}
	})
	return mux
}

func (s *Server) resourceName() string {
	switch {
	case s.quirks.NoResource:
		return ""
	case s.quirks.ResourceIsOrigin:
		return s.resource.URL
	case s.quirks.ForeignResource:
		return s.other.URL + "/mcp"
	}
	return s.URL
}

func (s *Server) describeResource(w http.ResponseWriter, _ *http.Request) {
	issuer := s.issuer.URL
	if s.quirks.OpenID {
		issuer += tenant
	}
	if s.quirks.IssuerSlash {
		issuer += "/"
	}
	s.answer(w, http.StatusOK, object{
		"resource":              s.resourceName(),
		"authorization_servers": []string{issuer},
		"scopes_supported":      []string{"read"},
	})
}

// guard lets a request through only with an access token.
func (s *Server) guard(tools http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		s.mu.Lock()
		admitted := s.accessTokens[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
		s.mu.Unlock()

		isHandshake := r.Method != http.MethodPost || bytes.Contains(body, []byte("initialize"))
		switch {
		case s.quirks.OpenHandshake && isHandshake:
			w.Header().Set("Mcp-Session-Id", "session")
			tools.ServeHTTP(w, r)
		case s.quirks.OpenHandshake && r.Header.Get("Mcp-Session-Id") == "":
			http.Error(w, "no session", http.StatusBadRequest)
		case admitted:
			tools.ServeHTTP(w, r)
		default:
			w.Header().Set("WWW-Authenticate", s.challenge())
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
}

func (s *Server) challenge() string {
	switch {
	case s.quirks.BareChallenge || s.quirks.NoResource:
		return `Bearer realm="OAuth"`
	case s.quirks.UnquotedMetadata:
		return "Bearer resource_metadata=" + s.resource.URL + "/about, error=invalid_token"
	}
	return `Bearer resource_metadata="` + s.resource.URL + `/about"`
}
