// Package skills reads a SKILL.md as each Cline host does, judges it, and edits it without disturbing other bytes.
package skills

import (
	"cmp"
	"strings"

	"clinectl/internal/cline/host"
)

// Skill is one SKILL.md. Where the hosts read it differently, the fields hold what the SDK hosts see.
type Skill struct {
	Folder      string   // the name of the folder that holds it
	Name        string   // the trimmed name field, else the folder's name
	Description string   // trimmed
	Disabled    bool     // by "disabled: true" or "enabled: false"; legacy ignores both
	Loads       host.Set // the hosts that load it; a disabled skill counts as loaded
	BodyStart   int      // the offset of the first byte after the frontmatter
	Length      int      // of the text that the model is sent, in UTF-16 units: see host.MaxActivation
	Fields      []Field  // the top-level fields, in order

	text   string
	block  block
	faults []fault // what the YAML parsers refuse
}

// Parse reads the SKILL.md in a folder of this name. It accepts any bytes: Loads has the verdict, and Lint the reasons.
func Parse(folder string, data []byte) *Skill { return parse(folder, string(data)) }

func parse(folder, text string) *Skill {
	s := &Skill{Folder: folder, Name: host.Trim(folder), text: text, block: findBlock(text)}
	if s.block.found {
		s.Fields, s.faults = readYAML(text, s.block)
	}
	s.BodyStart = bomLength(text)
	if s.block.seenBy(host.CLI) {
		s.BodyStart = s.block.body
		s.Name = cmp.Or(host.Trim(s.stringOn(host.CLI, "name")), s.Name)
		s.Description = host.Trim(s.stringOn(host.CLI, "description"))
		if flag, ok := s.switchField(); ok && flag.kindOn(host.CLI) == kindBoolean {
			s.Disabled = strings.EqualFold(flag.Value(), "true") == (flag.Key == "disabled")
		}
	}
	before, after := host.Activation(s.Name, s.Description)
	s.Length = host.Length(before) + host.Length(s.body()) + len(after)
	sdk := s.loadsOnSDK()
	legacy := s.loadsOnLegacy()
	s.Loads = host.Where(func(h host.Host) bool { return h == host.Legacy && legacy || h != host.Legacy && sdk })
	return s
}

// loadsOn is Loads for the versions that are installed.
func (s *Skill) loadsOn(installed host.Versions) host.Set {
	loads := s.Loads
	if len(installed) > 0 {
		loads = loads.Without(installed.Lacking(host.LoadsSkills))
	}
	if bomLength(s.text) > 0 {
		loads = loads.Without(installed.Lacking(host.LoadsSkillWithBOM))
	}
	return loads
}

// NameOn returns the name under which h loads the skill.
func (s *Skill) NameOn(h host.Host) string {
	if h == host.Legacy {
		return s.Folder
	}
	return s.Name
}

// Truncated reports whether the SDK hosts load the skill and cut its middle out.
func (s *Skill) Truncated() bool { return s.Length > host.MaxActivation && s.Loads.Has(host.CLI) }

// Field returns the top-level field with this key.
func (s *Skill) Field(key string) (Field, bool) {
	for _, field := range s.Fields {
		if field.Key == key {
			return field, true
		}
	}
	return Field{}, false
}

func (s *Skill) body() string { return host.Trim(s.text[s.BodyStart:]) }

// kindOn returns what h makes of a field. One that is absent is null.
func (s *Skill) kindOn(h host.Host, key string) kind {
	field, _ := s.Field(key)
	return field.kindOn(h)
}

func (s *Skill) stringOn(h host.Host, key string) string {
	if field, _ := s.Field(key); field.kindOn(h) == kindString {
		return field.Value()
	}
	return ""
}

// switchField returns the field that says whether the skill is on: "enabled" counts only without "disabled".
func (s *Skill) switchField() (Field, bool) {
	for _, key := range []string{"disabled", "enabled"} {
		if field, _ := s.Field(key); field.kindOn(host.CLI) != kindNull {
			return field, true
		}
	}
	return Field{}, false
}

// parsesOn reports whether h finds frontmatter, and its parser accepts it.
func (s *Skill) parsesOn(h host.Host) bool {
	for _, fault := range s.faults {
		if fault.hosts.Has(h) {
			return false
		}
	}
	return s.block.seenBy(h)
}

func (s *Skill) loadsOnSDK() bool {
	if s.body() == "" || s.Name == "" {
		return false
	}
	if !s.block.seenBy(host.CLI) {
		return true
	}
	flag, hasFlag := s.switchField()
	return s.parsesOn(host.CLI) && (!hasFlag || flag.kindOn(host.CLI) == kindBoolean) &&
		s.kindOn(host.CLI, "name").isStringOrNull() && s.kindOn(host.CLI, "description").isStringOrNull()
}

func (s *Skill) loadsOnLegacy() bool {
	return s.parsesOn(host.Legacy) && s.Folder != "" && s.stringOn(host.Legacy, "name") == s.Folder &&
		s.stringOn(host.Legacy, "description") != ""
}
