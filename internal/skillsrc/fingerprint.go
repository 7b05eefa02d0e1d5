package skillsrc

// Fingerprint identifies a skill's content.
type Fingerprint struct {
	Hash     string `json:"hash"`
	Comments string `json:"comments,omitempty"`
}

const (
	hashPrefix = "sha256:"
	skillFile  = "SKILL.md"
)
