package skills

import (
	"strings"

	"clinectl/internal/cline/host"
)

// Activation returns what the SDK hosts give the model when it calls for the skill, with the middle cut out as they cut it.
func (s *Skill) Activation() string {
	before, after := host.Activation(s.Name, s.Description)
	return host.CutActivation(before + strings.ToValidUTF8(s.body(), "\ufffd") + after)
}

// MayBeCut is Truncated for whichever line ends a checkout gives the file.
func (s *Skill) MayBeCut() bool {
	return s.Length+strings.Count(s.body(), "\n")-strings.Count(s.body(), "\r\n") > host.MaxActivation
}

// Reading says how the model gets the whole file from Cline's read_files tool.
func (s *Skill) Reading() host.Reading { return host.PlanReading(s.text) }
