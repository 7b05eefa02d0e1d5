package repo

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/secrets"
	"clinectl/internal/store"
	"clinectl/platform"
)

// TeamFileName is the team's file of servers, below the root of a checkout.
const TeamFileName = ".cline/mcp.json"

// TeamFile is the team's file of one checkout. A missing one has no servers.
type TeamFile struct {
	Path string
	Data []byte // nil if it is missing
	Doc  *config.Document
	// Err says why the file cannot be used. Its servers then run as they were last synced.
	Err error
}

var unreadTeamFile = TeamFile{Doc: &config.Document{}, Err: errors.New("the team's file was not read")}

// ReadTeamFile reads the team's file of the checkout at root.
func ReadTeamFile(root string) TeamFile {
	path := filepath.Join(root, TeamFileName)
	if err := store.CheckInside(root, path); err != nil {
		return TeamFile{Path: path, Doc: &config.Document{}, Err: err}
	}
	data, err := platform.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return TeamFile{Path: path, Doc: &config.Document{}, Err: store.ReadError(path, err)}
	}
	return ParseTeamFile(path, data)
}

// ParseTeamFile reads the content of a team's file, which is nil if there is none.
func ParseTeamFile(path string, data []byte) TeamFile {
	file := TeamFile{Path: path, Data: data, Doc: &config.Document{}}
	doc, err := config.Parse(data)
	// A file that was cut short, or has a misspelled key, must not pass for one without servers.
	switch {
	case err != nil:
		file.Err = err
	case data != nil && len(config.Members(doc.Root)) == 0:
		file.Err = diag.Refuse("%s is empty; nothing was changed", path).
			WithHint(`restore it, or for a project without servers write into it: {"%s": {}}`, config.ServersKey)
	case data != nil && !doc.Servers.Exists():
		file.Err = fmt.Errorf("the file has no %q object", config.ServersKey)
	default:
		file.Doc = doc
	}
	return file
}

// DeclaredElsewhere returns the names in the team's files of the repository's other worktrees.
func (id Identity) DeclaredElsewhere() map[string]bool {
	names := map[string]bool{}
	for _, root := range id.OtherCheckouts() {
		for _, entry := range ReadTeamFile(root).Doc.Entries {
			names[entry.Name] = true
		}
	}
	return names
}

// Form is what an entry of the team's file says. Consent is given to a form.
type Form struct {
	Server  config.Server // with its paths as the team wrote them
	Options *wrap.Options // the team's options for the proxy, if it has any
}

// FormOf reads an entry of the team's file. The error says why it cannot be synced.
func FormOf(entry config.Entry) (Form, error) {
	form := Form{Server: entry.Server()}
	if faults := entry.ProjectFaults(); len(faults) > 0 {
		return form, errors.New(faults[0].Message)
	}
	return form, form.readOwnFields(entry)
}

// CheckOwnFields says what keeps an entry from being synced, beyond what Cline would refuse in it.
func CheckOwnFields(entry config.Entry) error {
	form := Form{Server: entry.Server()}
	return form.readOwnFields(entry)
}

func (f *Form) readOwnFields(entry config.Entry) (err error) {
	if _, sets := f.Server.Env[wrap.Variable]; sets {
		return errors.New("it sets " + wrap.Variable + ", which could hide what it runs")
	}
	if wrap.IsStandIn(entry) {
		return errors.New("clinectl generated it for one person's settings, and it names no server")
	}
	for _, name := range wrap.SecretNames(f.Server) {
		if err := secrets.ValidateName(name); err != nil {
			return fmt.Errorf("it has a ${secret:NAME} that no secret can match: %w", err)
		}
	}
	f.Options, err = wrap.TeamOptions(entry)
	return err
}

// Digest identifies the form in the record.
func (f Form) Digest() string { return digest(config.Encode(f.Server) + EncodeOptions(f.Options)) }

// Entry returns the form as an entry of the team's file.
func (f Form) Entry() json.RawMessage {
	entry := config.Encode(f.Server)
	if f.Options != nil {
		entry = fmt.Sprintf("%s,%q:%s}", entry[:len(entry)-1], wrap.TeamKey, EncodeOptions(f.Options))
	}
	return json.RawMessage(entry)
}

// EncodeOptions returns a team's options as JSON, or "" for none.
func EncodeOptions(options *wrap.Options) string {
	if options == nil {
		return ""
	}
	data, _ := json.Marshal(options) // valid options always encode
	return string(data)
}

// LastSynced returns the form that the person synced last, if clinectl gives Cline this server.
func (t TeamServer) LastSynced(name string) (Form, bool) {
	if !t.IsSynced() {
		return Form{}, false
	}
	form, err := FormOf(entryOf(name, t.Entry))
	return form, err == nil
}

// Accepts reports whether a form has consent, or only takes tools away from the one synced last.
func (t TeamServer) Accepts(form Form) bool {
	if slices.Contains(t.Accepted, form.Digest()) {
		return true
	}
	synced, isSynced := t.LastSynced(form.Server.Name)
	return isSynced && synced.tightenedBy(form).Digest() == form.Digest()
}

func hasReferences(server config.Server) bool {
	return len(wrap.SecretNames(server))+len(wrap.EnvNames(server)) > 0
}
