package skillindex

import "clinectl/skills"

// CountSkills returns how many skills the index names, or would name.
func (x Index) CountSkills(disk skills.Disk) int { return len(x.listed(disk)) }
