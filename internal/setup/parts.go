// Package setup takes a machine from whatever settings it has to a fast, cheap and sound Cline, with
// one plan, one question and one undo, and does the same for a repository. It chains the plans of
// doctor, package servers and package skillops.
package setup

import (
	"slices"
	"strings"

	"clinectl/internal/diag"
	"clinectl/internal/servers"
	"clinectl/internal/servers/importer"
)

// The parts of a setup, by the names that --skip and --include take. Each other client is a part
// too, under its own name.
const (
	Repairs     = "repairs"
	Credentials = "credentials"
	OnDemand    = "on-demand"
	Brief       = "brief"
	Index       = "index"
	Skills      = "skills"
)

// PartNames returns the name of every part.
func PartNames() []string {
	return append([]string{Repairs, Credentials, OnDemand, Brief, Index, Skills}, importer.Names()...)
}

// Part is one thing that setup does, or could do.
type Part struct {
	Name    string   `json:"name"`
	Chosen  bool     `json:"chosen"`
	Summary string   `json:"summary"`
	Details []string `json:"details"`
}

// selection holds the parts that the person has decided on. The others have their default.
type selection map[string]bool

// has reports whether a part is chosen. Another client's servers are added only on request, because
// they run programs that Cline has never run.
func (s selection) has(part string) bool {
	if chosen, decided := s[part]; decided {
		return chosen
	}
	return !isClient(part)
}

func isClient(part string) bool { return slices.Contains(importer.Names(), part) }

// skipped returns the parts that are on by default, and that the person does not want.
func (s selection) skipped() []string {
	return slices.DeleteFunc(PartNames(), func(part string) bool { return isClient(part) || s.has(part) })
}

func (s selection) set(parts []string, chosen bool) error {
	for _, typed := range parts {
		part := strings.ToLower(strings.TrimSpace(typed))
		if !slices.Contains(PartNames(), part) {
			err := diag.UnknownName("part of setup", typed, PartNames(), "clinectl setup --help")
			err.Exit = diag.ExitUsage
			return err
		}
		s[part] = chosen
	}
	return nil
}

// IndexesSkills reports whether the person has run setup, and wants skills to be indexed.
func IndexesSkills(choices servers.Choices) bool {
	return choices.Version != 0 && !slices.Contains(choices.Skipped, Skills)
}
