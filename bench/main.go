//go:build tools && linux

// Command bench measures clinectl beside its peers, and prints Markdown:
//
//	go run -tags tools ./bench [SECTION...]
//
// It needs Linux, GNU time, git and npm. It builds clinectl as the packages do, and makes its own
// inputs.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"clinectl/internal/testutil"
)

var peerPackages = []string{"add-mcp@2.4.0", "skills-ref@0.1.5", "@modelcontextprotocol/inspector@2.12.0"}

type section struct {
	name, title string
	run         func(*lab) error
}

var sections = []section{
	{"cost", "Ten popular servers, through Cline", benchCost},
	{"idle", "The ten, used and left idle", benchIdle},
	{"windows", "The ten, in three windows", benchWindows},
	{"scope", "Twenty projects, through Cline", benchScope},
	{"add", "Adding a server", benchAdd},
	{"verify", "Verifying", benchVerify},
	{"lint", "Linting skills", benchLint},
	{"doctor", "Doctor", benchDoctor},
	{"sync", "Syncing a project", benchSync},
	{"proxy", "The proxy", benchProxy},
	{"logs", "Reading Cline's log", benchLogs},
	{"scale", "Ten times the input", benchScale},
}

func main() {
	log.SetFlags(0)
	binary := flag.String("clinectl", "", "measure this `binary` instead of building one")
	serveAfter := flag.Duration("serve", -1, "be the MCP server of the benchmarks, after this `delay`")
	flag.Parse()
	var err error
	if *serveAfter >= 0 {
		err = serve(*serveAfter)
	} else {
		err = bench(*binary, flag.Args())
	}
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func bench(binary string, names []string) error {
	var known []string
	for _, s := range sections {
		known = append(known, s.name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("no section is named %q: choose from %s", name, strings.Join(known, ", "))
		}
	}
	scratch, err := os.MkdirTemp("", "clinectl-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	tools, err := findPrograms(binary, scratch)
	if err != nil {
		return err
	}
	if err := printMachine(); err != nil {
		return err
	}
	offline, stop := testutil.Offline()
	defer stop()

	var failures []error
	for _, s := range sections {
		if len(names) > 0 && !slices.Contains(names, s.name) {
			continue
		}
		fmt.Printf("\n## %s\n", s.title)
		began := time.Now()
		l, err := newLab(tools, filepath.Join(scratch, s.name), offline)
		if err == nil {
			err = s.run(l)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", s.name, err))
		}
		log.Printf("(the section %s took %v)", s.name, time.Since(began).Round(time.Second))
	}
	return errors.Join(failures...)
}

// programs are the paths of what is measured. Pinned and peers are folders of npm programs.
type programs struct{ clinectl, self, pinned, peers string }

func findPrograms(binary, scratch string) (programs, error) {
	if binary == "" {
		binary = filepath.Join(scratch, "clinectl")
		build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w",
			"-o", binary, "clinectl/cmd/clinectl")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		build.Stderr = os.Stderr
		if err := build.Run(); err != nil {
			return programs{}, fmt.Errorf("%s: %w", build, err)
		}
	}
	binary, errBinary := filepath.Abs(binary)
	self, errSelf := os.Executable()
	pinned, errPinned := testutil.InstallNPM(testutil.Pinned...)
	peers, errPeers := testutil.InstallNPM(peerPackages...)
	found := programs{
		clinectl: binary,
		self:     self,
		pinned:   pinned + "/node_modules/.bin/",
		peers:    peers + "/node_modules/.bin/",
	}
	return found, errors.Join(errBinary, errSelf, errPinned, errPeers)
}

func printMachine() error {
	node, errNode := exec.Command("node", "--version").Output()
	info, errInfo := os.ReadFile("/proc/cpuinfo")
	cpu := runtime.GOARCH
	if model := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); model != nil {
		cpu = string(model[1])
	}
	nodeVersion := strings.TrimSpace(string(node))
	fmt.Printf("Linux, %d cores of %s, %s, Node.js %s.\n", runtime.NumCPU(), cpu, runtime.Version(), nodeVersion)
	fmt.Printf("Peers from npm: %s, %s.\n", testutil.Pinned[0], strings.Join(peerPackages, ", "))
	fmt.Println("The commands of a table take turns, with warm caches.",
		"Peak memory is that of the largest process.")
	return errors.Join(errNode, errInfo)
}
