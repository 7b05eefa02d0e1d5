package testutil

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/lockedfile"

	"clinectl/internal/cline/host"
)

// Pinned are the npm packages that most tests share.
var Pinned = []string{
	"cline@" + host.CLIVersion,
	"@cline/core@" + host.CoreVersion,
	"@modelcontextprotocol/sdk@1.32.3",
	"@modelcontextprotocol/server-everything@2026.8.31",
	"@modelcontextprotocol/server-filesystem@2026.8.31",
	"@modelcontextprotocol/server-memory@2026.8.31",
}

// Read at start-up: tests move HOME, and the installers need the real one.
var (
	startEnv                = os.Environ()
	cacheDir, errNoCacheDir = findCacheDir()
)

func findCacheDir() (string, error) {
	if dir := os.Getenv("CLINECTL_TEST_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "clinectl-test"), err
}

// InstallNPM is NPM for callers that are not tests.
func InstallNPM(specs ...string) (string, error) {
	return install("npm", specs, func(dir string) error {
		args := []string{
			"install", "--prefix", dir, "--save-exact", "--ignore-scripts", "--prefer-offline",
			"--no-audit", "--no-fund",
		}
		err := run(cacheDir, "npm", append(args, specs...)...)
		return err
	})
}

func installConda(specs ...string) (string, error) {
	return install("conda", specs, func(dir string) error {
		args := []string{
			"create", "--yes", "--quiet", "--prefix", dir,
			"--override-channels", "--channel", "conda-forge",
		}
		err := run(cacheDir, "micromamba", append(args, specs...)...)
		return err
	})
}

// install fills a folder of the cache, unless an earlier run has finished doing so.
func install(kind string, specs []string, fill func(dir string) error) (string, error) {
	return withFolder(kind, strings.Join(specs, " "), func(dir string) error {
		done := filepath.Join(dir, ".installed")
		if _, err := os.Stat(done); err == nil {
			return nil
		}
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		if err := fill(dir); err != nil {
			return err
		}
		return os.WriteFile(done, []byte(strings.Join(specs, "\n")+"\n"), 0o600)
	})
}

// prepared holds each folder's outcome, so that a process tries a failing install only once.
var prepared sync.Map

// withFolder runs prepare on the cache folder for key, once in this process and never in two at a
// time.
func withFolder(kind, key string, prepare func(dir string) error) (string, error) {
	if errNoCacheDir != nil {
		return "", errNoCacheDir
	}
	sum := sha256.Sum256([]byte(key))
	dir := filepath.Join(cacheDir, fmt.Sprintf("%s-%x", kind, sum[:6]))
	once, _ := prepared.LoadOrStore(dir, sync.OnceValue(func() error {
		if err := os.MkdirAll(cacheDir, 0o750); err != nil {
			return err
		}
		unlock, err := lockedfile.MutexAt(dir + ".lock").Lock()
		if err != nil {
			return err
		}
		defer unlock()
		return prepare(dir)
	}))
	return dir, once.(func() error)()
}

// Clinectl returns the path of the clinectl binary: the one that CLINECTL_INSTALLED names, or else
// one built from this checkout.
func Clinectl(t testing.TB) string {
	t.Helper()
	if installed := os.Getenv("CLINECTL_INSTALLED"); installed != "" {
		return installed
	}
	path, err := buildClinectl()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func buildClinectl() (string, error) {
	root := InCheckout()
	name := "clinectl"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	dir, err := withFolder("bin", root, func(dir string) error {
		err := run(root, "go", "build", "-o", filepath.Join(dir, name), "./cmd/clinectl")
		if err != nil {
			return err
		}
		// go test caches a result by what the test opened, and cannot see what the build read.
		return filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && entry.Name() == ".git" {
				return fs.SkipDir
			}
			return err
		})
	})
	return filepath.Join(dir, name), err
}

// run runs a tool in the environment that the process started with.
func run(dir, program string, args ...string) error {
	var stderr strings.Builder
	c := exec.Command(program, args...)
	c.Dir = dir
	c.Env = startEnv
	c.Stderr = &stderr
	if err := c.Run(); err != nil {
		return fmt.Errorf("%s: %w\n%s", c, err, &stderr)
	}
	return nil
}
