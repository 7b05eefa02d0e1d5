//go:build unix

package store

import (
	"io/fs"
	"os"
	"strings"
	"testing"
)

func TestALinkStaysALinkAndTheModeIsKept(t *testing.T) {
	f := newFixture(t)
	f.write("dotfiles/real", "old")
	f.check(os.Chmod(f.path("dotfiles/real"), 0o666))
	f.check(os.Symlink("dotfiles/real", f.path("link")))
	f.check(os.Symlink("dotfiles/missing", f.path("dangling")))
	f.mustApply(EditSettings(f.path("link"), to("new")), EditSettings(f.path("dangling"), to("made")))
	f.want("dotfiles/real", "new")
	f.want("dotfiles/missing", "made")
	tree := f.snapshot()
	modes := map[string]fs.FileMode{"link": fs.ModeSymlink, "dangling": fs.ModeSymlink, "dotfiles/real": 0o666, "dotfiles/missing": 0o600}
	for name, mode := range modes {
		if tree[name].Mode != mode {
			t.Errorf("%s has mode %v, want %v", name, tree[name].Mode, mode)
		}
	}
}

func TestHistoryIsPrivate(t *testing.T) {
	f := newFixture(t)
	f.mustApply(EditFile(f.path("a"), to("1")), EditSecret(f.path("secrets"), to("hunter2")))
	state, err := ReadTree(f.Dir)
	f.check(err)
	for name, node := range state {
		if node.Mode&0o077 != 0 {
			t.Errorf("%s has mode %v", name, node.Mode)
		}
	}
}

func TestANewlineInAPathStaysInItsDiffHeader(t *testing.T) {
	f := newFixture(t)
	f.write("a\n+planted", "x\n")
	results, err := f.Preview(EditFile(f.path("a\n+planted"), to("y\n")), Move(f.path("a\n+planted"), f.path("b\n+planted")))
	f.check(err)
	for _, result := range results {
		if strings.Contains(result.Diff, "\n+planted") {
			t.Errorf("got\n%s", result.Diff)
		}
	}
}
