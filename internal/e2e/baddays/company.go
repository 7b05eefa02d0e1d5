//go:build unix

package baddays

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// companyHost is a reserved name that never resolves, so only the proxy leads to it.
const companyHost = "mcp.company.test"

// companyNetwork is a server of MCP servers on loopback, and the proxy in front of it.
type companyNetwork struct {
	servers *http.ServeMux
	env     []string // what a person at the company has in their shell
}

func startCompanyNetwork(t *testing.T) *companyNetwork {
	t.Helper()
	certificate, err := selfSignedCertificate()
	if err != nil {
		t.Fatal(err)
	}
	authority := filepath.Join(t.TempDir(), "company.pem")
	encoded := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]})
	if err := os.WriteFile(authority, encoded, 0o600); err != nil {
		t.Fatal(err)
	}

	servers := http.NewServeMux()
	inside := httptest.NewUnstartedServer(servers)
	inside.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	// A client that drops a connection before the handshake is no fault.
	inside.Config.ErrorLog = log.New(io.Discard, "", 0)
	inside.StartTLS()
	t.Cleanup(inside.Close)
	proxy := httptest.NewServer(tunnelTo(inside.Listener.Addr().String()))
	t.Cleanup(proxy.Close)
	return &companyNetwork{
		servers: servers,
		env: []string{
			"HTTPS_PROXY=" + proxy.URL,
			"https_proxy=" + proxy.URL,
			"NODE_EXTRA_CA_CERTS=" + authority,
		},
	}
}

// serve adds a server, and returns its URL.
func (c *companyNetwork) serve(name string, files serverFiles) string {
	c.servers.Handle("/"+name, &server{files: files})
	return "https://" + companyHost + "/" + name
}

// tunnelTo is a proxy that leads to address for companyHost, and refuses everything else.
func tunnelTo(address string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Host != companyHost+":443" {
			http.Error(w, "tests stay on loopback", http.StatusForbidden)
			return
		}
		inside, err := net.Dial("tcp", address)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		defer inside.Close()
		client, buffered, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer client.Close()
		fmt.Fprint(client, "HTTP/1.1 200 Connection established\r\n\r\n")
		go func() { _, _ = io.Copy(client, inside) }()
		_, _ = io.Copy(inside, buffered)
	}
}

func selfSignedCertificate() (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: companyHost},
		DNSNames:              []string{companyHost},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().Add(time.Hour),
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}, err
}
