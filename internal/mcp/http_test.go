package mcp

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"clinectl/platform"
)

func TestHeadersStayWithTheirOrigin(t *testing.T) {
	show := func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%s|%s|%s|%t", r.Header.Get("X-Key"), r.Header.Get("Authorization"), r.Header.Get("Accept"), r.Referer() != "")
	}
	other := httptest.NewServer(http.HandlerFunc(show))
	defer other.Close()
	mux := http.NewServeMux()
	mux.HandleFunc("/show", show)
	mux.Handle("/near", http.RedirectHandler("/show", http.StatusTemporaryRedirect))
	mux.Handle("/far", http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	own := httptest.NewServer(mux)
	defer own.Close()

	client := Remote{URL: own.URL, Headers: map[string]string{"X-Key": "key", "Accept": "entry"}}.Client(platform.Env{})
	for target, want := range map[string]string{
		own.URL + "/show": "key|token|request|false",
		own.URL + "/near": "key|token|request|true",
		own.URL + "/far":  "||request|false",
		other.URL:         "||request|false",
	} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, target, nil)
		request.Header = http.Header{"Authorization": {"token"}, "Accept": {"request"}}
		response, err := client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		got, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if string(got) != want {
			t.Errorf("%s got %s, want %s", target, got, want)
		}
	}
}

func TestOrigin(t *testing.T) {
	for text, want := range map[string]string{
		"https://Example.com/mcp":  "https://example.com:443",
		"https://example.com:443/": "https://example.com:443",
		"http://[::1]/":            "http://[::1]:80",
		"http://me:pw@[::1]:8080":  "http://[::1]:8080",
	} {
		if parsed, _ := url.Parse(text); Origin(parsed) != want {
			t.Errorf("%s: got %s, want %s", text, Origin(parsed), want)
		}
	}
}
