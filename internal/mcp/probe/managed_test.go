//go:build unix

package probe

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/platform"
)

func TestAFullPathToNpxStillNeedsNode(t *testing.T) {
	home := t.TempDir()
	bin := filepath.Join(home, ".nvm", "versions", "node", "v22", "bin")
	if err := os.MkdirAll(bin, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"node", "npx"} {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	env := platform.Env{OS: "linux", Dir: home, Vars: []string{"HOME=" + home, "PATH=" + bin}}
	server := config.Server{Name: "notes", Type: config.Stdio, Command: filepath.Join(bin, "npx")}

	findings := ManagedFindings(env, server, host.All)
	if len(findings) != 1 || !strings.Contains(findings[0].Message, "node, which npx needs, is on your PATH only through nvm") {
		t.Errorf("the findings are %v", findings)
	}
	PinPath(env, &server)
	if findings := ManagedFindings(env, server, host.All); len(findings) > 0 {
		t.Errorf("after its fix the findings are %v", findings)
	}
}
