package host

// SkillFolder is a folder that hosts scan for skills, relative to the project root or the home folder.
type SkillFolder struct {
	Path  string
	Hosts Set
}

// The skill folders, lowest precedence first. Every global folder beats every project folder.
var (
	ProjectSkillFolders = []SkillFolder{
		{".clinerules/skills", All},
		{".cline/skills", All},
		{".claude/skills", Set{CLI, Legacy}},
		{".agents/skills", All},
	}
	GlobalSkillFolders = []SkillFolder{
		{GlobalSkills, All},
		{".agents/skills", All},
	}
)

// GlobalSkills is the global folder that CLINE_DIR moves, for the SDK hosts alone.
const GlobalSkills = ".cline/skills"
