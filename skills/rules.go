package skills

import "clinectl/internal/diag"

// Rules returns the rules that Lint applies.
func Rules() []diag.Rule {
	return []diag.Rule{
		ruleYAML, ruleFrontmatterMissing, ruleFieldType, ruleNameMissing, ruleNameMismatch, ruleDescriptionMissing, ruleBodyEmpty,
		ruleFileName, ruleNested, ruleNoFolder, ruleNotText, ruleLimit,
		ruleTruncated, ruleLeadingBlank, ruleBOM, ruleValueMisread, ruleFieldTypo, ruleNameFormat, ruleDescriptionLength,
		ruleLinkMissing, ruleCredential, ruleInvisible, ruleEncoding, ruleOtherAgent, ruleFieldFormat, ruleInsideSkill,
	}
}

// What makes a host drop a skill.
var (
	ruleYAML = diag.Rule{
		ID: "skill-yaml", Severity: diag.SeverityError, Fixable: true,
		Summary: "The frontmatter is not valid YAML",
		Explanation: "One YAML error in any field makes a host drop the skill without a word. The usual cause is a colon and a space " +
			"in an unquoted description. The hosts use two parsers, so a few forms fail on some hosts only.\n\n" +
			"`--fix` quotes a value whose meaning is plain, adds a missing space after a key, " +
			"and indents a quoted value that goes on at the margin.",
	}
	ruleFrontmatterMissing = diag.Rule{
		ID: "skill-frontmatter-missing", Severity: diag.SeverityError, Fixable: true,
		Summary: "Cline finds no frontmatter",
		Explanation: "The first line must be exactly `---`, and a later line must start with `---`. Otherwise legacy drops the skill, " +
			"and cli and extension load the whole file as its body, with no description.\n\n`--fix` removes spaces after the " +
			"opening fence.",
	}
	ruleFieldType = diag.Rule{
		ID: "skill-field-type", Severity: diag.SeverityError, Fixable: true,
		Summary: "A field that Cline reads has the wrong type",
		Explanation: "`name` and `description` must be text, and `disabled` and `enabled` must be `true` or `false`. " +
			"YAML reads `404` as a number and `yes` as text.\n\n`--fix` quotes a number, and respells a switch.",
	}
	ruleNameMissing = diag.Rule{
		ID: "skill-name-missing", Severity: diag.SeverityError, Fixable: true,
		Summary: "The frontmatter has no name",
		Explanation: "Legacy drops a skill without a `name`; cli and extension use the folder's name.\n\n`--fix` adds the folder's name, " +
			"unless the folder is a repository's root.",
	}
	ruleNameMismatch = diag.Rule{
		ID: "skill-name-mismatch", Severity: diag.SeverityError, Fixable: true,
		Summary: "The name differs from the folder's",
		Explanation: "Legacy drops a skill unless its `name` is exactly its folder's name; cli and extension load it under `name`.\n\n" +
			"`--fix` sets `name` to the folder's name, unless that would replace a valid name with an invalid one, " +
			"or the folder is a repository's root. " +
			"To keep the name, rename the folder instead.",
	}
	ruleDescriptionMissing = diag.Rule{
		ID: "skill-description-missing", Severity: diag.SeverityError,
		Summary:     "The frontmatter has no description",
		Explanation: "Legacy drops a skill without a `description`. Say what the skill does and when to use it.",
	}
	ruleBodyEmpty = diag.Rule{
		ID: "skill-body-empty", Severity: diag.SeverityError,
		Summary:     "The skill has no instructions",
		Explanation: "With nothing but white space after the frontmatter, cli and extension drop the skill.",
	}
	ruleFileName = diag.Rule{
		ID: "skill-file-name", Severity: diag.SeverityError,
		Summary: "The file is not named SKILL.md",
		Explanation: "Hosts look for `SKILL.md` and nothing else. `skill.md` works where the file system ignores case, " +
			"and then fails for a teammate on Linux.",
	}
	ruleNested = diag.Rule{
		ID: "skill-nested", Severity: diag.SeverityError,
		Summary: "The skill lies too deep in a skills folder",
		Explanation: "Hosts look one level down, at `skills/NAME/SKILL.md`. They miss a skill in a category folder, " +
			"or in the extra folder that unpacking an archive leaves.",
	}
	ruleNoFolder = diag.Rule{
		ID: "skill-no-folder", Severity: diag.SeverityError,
		Summary:     "SKILL.md lies directly in a skills folder",
		Explanation: "Legacy ignores such a file; cli and extension load it, as `skills` if it has no name. Give it a folder of its own.",
	}
	ruleNotText = diag.Rule{
		ID: "skill-not-text", Severity: diag.SeverityError, Fixable: true,
		Summary: "The file is binary or UTF-16",
		Explanation: "Hosts read a skill as UTF-8. Legacy drops any other file, and cli and extension hand the model garbage. " +
			"Windows PowerShell 5 writes UTF-16 with `>`.\n\n`--fix` converts UTF-16 to UTF-8.",
	}
	ruleLimit = diag.Rule{
		ID: "skill-limit", Severity: diag.SeverityError,
		Summary: "The frontmatter is too large or too deep to check",
		Explanation: "clinectl refuses frontmatter that nests more than 200 levels deep, has more than 20,000 lines and list items, " +
			"or whose aliases expand to more than 16 MiB. A verdict that was not reached is `null`.",
	}
)

// What loads, but not as meant.
var (
	ruleTruncated = diag.Rule{
		ID: "skill-truncated", Severity: diag.SeverityWarning,
		Summary: "Cline cuts the middle out of the skill",
		Explanation: "When name, description, body and Cline's wrapper come to more than 8,000 UTF-16 code units, cli and extension " +
			"send the model about 4,000 from each end and nothing in between. The finding names the lines that are lost. " +
			"Arguments that the model passes count too, so leave some room.\n\n`clinectl skill split` moves whole sections into `docs/`. " +
			"Once `clinectl skill index` tells the model how to read the whole file, this is only a note.",
	}
	ruleLeadingBlank = diag.Rule{
		ID: "skill-leading-blank", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "White space comes before the frontmatter",
		Explanation: "Unless `---` is the very first thing in the file, cli and extension take the frontmatter for body: " +
			"the name, the description and `disabled` have no effect.\n\n`--fix` removes the white space.",
	}
	ruleBOM = diag.Rule{
		ID: "skill-bom", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "The file starts with a byte order mark",
		Explanation: "Current hosts skip the mark, but legacy before 4.0.9 misses the frontmatter behind it and drops the " +
			"skill.\n\n`--fix` removes it.",
	}
	ruleValueMisread = diag.Rule{
		ID: "skill-value-misread", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "YAML reads a value differently than it was meant",
		Explanation: "In an unquoted description, a space and `#` start a comment, and a first word that starts with `&` or `!` is " +
			"not text. " +
			"In double quotes, the `\\n` of `C:\\new` is a line break. A comment that follows a full stop or two spaces is taken as " +
			"meant.\n\n" +
			"`--fix` quotes a value where the `#` is clearly part of it, as in `issue #12`.",
	}
	ruleFieldTypo = diag.Rule{
		ID: "skill-field-typo", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "A field's name is misspelt",
		Explanation: "Hosts ignore a field that they do not know, such as `Description` or `disable`. " +
			"Fields that resemble no known one are left alone, as other agents define their own.\n\n`--fix` corrects the letter case.",
	}
	ruleNameFormat = diag.Rule{
		ID: "skill-name-format", Severity: diag.SeverityWarning,
		Summary: "The name breaks the Agent Skills specification",
		Explanation: "A name is 1 to 64 lower-case letters, digits and hyphens, with no hyphen first, last or doubled. " +
			"Cline loads other names; other agents may refuse them.",
	}
	ruleDescriptionLength = diag.Rule{
		ID: "skill-description-length", Severity: diag.SeverityWarning,
		Summary: "The description breaks the Agent Skills specification",
		Explanation: "A description is 1 to 1,024 characters. Cline loads a longer one, and counts it towards the cut; " +
			"other agents may refuse it.",
	}
	ruleLinkMissing = diag.Rule{
		ID: "skill-link-missing", Severity: diag.SeverityWarning,
		Summary: "A link leads to a file that does not exist",
		Explanation: "The model is sent to a file that it cannot open. Links are resolved from the skill's folder, " +
			"and from the project for a skill in one of its skills folders. URLs, absolute paths, placeholders and code are not checked, " +
			"except for a path into the skill's own `docs`, `scripts`, `references` or `assets`, such as `.cline/skills/NAME/docs/a.md`.",
	}
	ruleCredential = diag.Rule{
		ID: "skill-credential", Severity: diag.SeverityWarning,
		Summary: "The skill holds a credential",
		Explanation: "A skill is committed, and sent to the model's provider. Revoke the credential, " +
			"and name an environment variable instead. " +
			"Only keys, tokens and passwords in URLs whose form gives them away are reported. " +
			"The skill's other Markdown files are searched too.",
	}
	ruleInvisible = diag.Rule{
		ID: "skill-invisible", Severity: diag.SeverityWarning,
		Summary: "The skill holds invisible characters",
		Explanation: "The model reads tag characters, zero-width characters, direction overrides and control characters that a reviewer " +
			"does not see, so they can hide instructions. Joiners and selectors in emoji and in the scripts that need them are not " +
			"reported. " +
			"The skill's other Markdown files are searched too.",
	}
	ruleEncoding = diag.Rule{
		ID: "skill-encoding", Severity: diag.SeverityWarning,
		Summary: "Some bytes are not UTF-8",
		Explanation: "Hosts replace each such byte with U+FFFD, so accented letters from an older encoding reach the model garbled. " +
			"Save the file as UTF-8.",
	}
	ruleOtherAgent = diag.Rule{
		ID: "skill-other-agent", Severity: diag.SeverityWarning,
		Summary: "The skill relies on a feature of Claude Code",
		Explanation: "Cline gives the model a skill's text as it is. It does not replace `$ARGUMENTS` or a variable such as " +
			"`${CLAUDE_SKILL_DIR}`, does not run ``!`command` ``, and ignores `disable-model-invocation`.\n\n" +
			"`clinectl skill index` tells the model what `${CLAUDE_SKILL_DIR}` stands for, and does not describe a skill " +
			"that the model is not to choose. Cline still lists that skill's name.",
	}
	ruleFieldFormat = diag.Rule{
		ID: "skill-field-format", Severity: diag.SeverityNote,
		Summary: "An optional field breaks the Agent Skills specification",
		Explanation: "`compatibility` is 1 to 500 characters of text, `license` is text, " +
			"`allowed-tools` is one string of tools separated by spaces, " +
			"and `metadata` maps names to text. Cline ignores these fields; other agents may refuse the skill.",
	}
	ruleInsideSkill = diag.Rule{
		ID: "skill-inside-skill", Severity: diag.SeverityNote,
		Summary: "A SKILL.md lies inside another skill",
		Explanation: "No host loads it. That is right for a template or an example, so only credentials and invisible characters are " +
			"checked in it. " +
			"A skill of its own belongs directly in the skills folder.",
	}
)
