package testutil

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"
)

// Offline returns the variables that keep Cline from updating itself or reporting, and that send
// every request beyond loopback to a proxy that refuses it. The proxy runs until stop is called.
func Offline() (env []string, stop func()) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "tests stay on loopback", http.StatusForbidden)
	}))
	const loopback = "localhost,127.0.0.1,::1"
	return []string{
		"CLINE_NO_AUTO_UPDATE=1", "CLINE_TELEMETRY_DISABLED=1",
		"HTTP_PROXY=" + proxy.URL, "HTTPS_PROXY=" + proxy.URL, "NO_PROXY=" + loopback,
		"http_proxy=" + proxy.URL, "https_proxy=" + proxy.URL, "no_proxy=" + loopback,
	}, proxy.Close
}

// RunOffline runs c with the Offline variables. Its stdout passes through a file, because Cline exits
// before a pipe has drained and so loses what lies past 64 KiB.
func RunOffline(c *exec.Cmd) error {
	env, stop := Offline()
	defer stop()
	spool, err := os.CreateTemp("", "stdout")
	if err != nil {
		return err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()

	stdout := c.Stdout
	c.Env = append(c.Environ(), env...)
	c.Stdout = spool
	runErr := c.Run()
	if _, err := spool.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err = io.Copy(stdout, spool)
	return errors.Join(runErr, err)
}

// LoopbackOnly returns a module for node's --import that keeps a program's servers off every other
// interface.
func LoopbackOnly(t testing.TB) string {
	t.Helper()
	return Script(t, `import { Server } from "node:net"
// listen itself would have to look a host up, after which address() comes too late.
const bind = Server.prototype._listen2
Server.prototype._listen2 = function (address, port, family, ...rest) {
	return bind.call(this, address ?? "127.0.0.1", port, address ? family : 4, ...rest)
}`)
}
