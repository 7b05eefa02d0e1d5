// Package host states what each Cline host does, as data. It is the one place to edit when Cline changes.
package host

import (
	"fmt"
	"slices"
	"strings"
)

// Host is one of the programs that call themselves Cline.
type Host string

// The hosts, by the names that flags and JSON use.
const (
	CLI       Host = "cli"       // the npm package "cline"
	Extension Host = "extension" // the SDK-based editor extension: 4.0.0 and the "next" bundle of 4.1.x
	Legacy    Host = "legacy"    // 3.x, 4.0.1 to 4.0.12 and the "legacy" bundle of 4.1.x
)

// The Cline versions that these facts were checked against.
const (
	CLIVersion           = "3.0.76"
	CoreVersion          = "0.2.2"
	ExtensionVersion     = "4.1.13"
	ExtensionCoreVersion = "0.0.78" // the @cline/core inside that extension
	LegacyVersion        = "4.0.12"
)

// Set is a list of hosts, in the order of All and without repeats.
type Set []Host

// The families of hosts, for code that copies a host's parser or loader. Other code asks for a
// capability instead. Treat the sets as constants.
var (
	All     = Set{CLI, Extension, Legacy}
	SDK     = Set{CLI, Extension}    // built on @cline/core: they read the shared settings file
	Editors = Set{Extension, Legacy} // run inside an editor
)

// Where returns the hosts for which keep is true.
func Where(keep func(Host) bool) Set {
	set := Set{}
	for _, h := range All {
		if keep(h) {
			set = append(set, h)
		}
	}
	return set
}

// Parse reads host names as people type them.
func Parse(names []string) (Set, error) {
	var given Set
	for _, name := range names {
		h := Host(strings.ToLower(strings.TrimSpace(name)))
		if !All.Has(h) {
			return nil, fmt.Errorf("unknown host %q: the hosts are %s", name, All)
		}
		given = append(given, h)
	}
	return Where(given.Has), nil
}

// Named returns the hosts that a finding names.
func Named(names []string) Set {
	return Where(func(h Host) bool { return slices.Contains(names, string(h)) })
}

// Has reports whether h is in the set.
func (s Set) Has(h Host) bool { return slices.Contains(s, h) }

// Overlaps reports whether any host is in both sets.
func (s Set) Overlaps(other Set) bool { return slices.ContainsFunc(s, other.Has) }

// Intersect returns the hosts in both sets.
func (s Set) Intersect(other Set) Set {
	return Where(func(h Host) bool { return s.Has(h) && other.Has(h) })
}

// Union returns the hosts in either set.
func (s Set) Union(other Set) Set {
	return Where(func(h Host) bool { return s.Has(h) || other.Has(h) })
}

// Without returns the hosts of s that are not in other.
func (s Set) Without(other Set) Set {
	return Where(func(h Host) bool { return s.Has(h) && !other.Has(h) })
}

// Names returns the set as findings carry it. It is never nil.
func (s Set) Names() []string {
	names := make([]string, len(s))
	for i, h := range s {
		names[i] = string(h)
	}
	return names
}

// String joins the names for a sentence: "cli, extension and legacy".
func (s Set) String() string {
	names := s.Names()
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}
