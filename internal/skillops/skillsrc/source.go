package skillsrc

import (
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/redact"
	"clinectl/platform"
)

const gitHub = "https://github.com/"

// Source is where skills come from.
type Source struct {
	Location string // a git URL, or an absolute folder
	Ref      string // a branch, tag or commit; empty for the default branch, or for a folder's files as they are
	Path     string // the part of the source to look in; "." for all of it

	relative bool   // the folder was given by a relative path
	linkTail string // "REF/PATH" of a GitHub link: only the repository can tell where the ref ends
}

// ParseSource reads a git URL, owner/repo, a GitHub link or a local folder. Ref may be empty.
func ParseSource(env platform.Env, text, ref string) (Source, error) {
	if err := checkRef(ref); err != nil {
		return Source{}, err
	}
	text = strings.TrimSpace(text)
	source := Source{Location: text, Ref: ref, Path: "."}
	folder := env.Abs(text)
	if filepath.Base(folder) == host.SkillFileName {
		folder = filepath.Dir(folder)
	}
	info, err := os.Stat(folder)
	switch {
	case text == "":
		return Source{}, diag.Usage("SOURCE is empty")
	case err == nil && info.IsDir():
		source.Location = folder
		source.relative = !filepath.IsAbs(text)
		return source, nil
	case err == nil:
		return Source{}, diag.Refuse("%s is a file", text).WithHint("give the folder that holds the skill")
	case filepath.IsAbs(text) || strings.HasPrefix(text, ".") || strings.HasPrefix(text, "~"):
		return Source{}, diag.Refuse("cannot use the folder %s: %w", text, platform.Cause(err)).
			WithHint("give a folder that exists, or a git URL")
	}
	if segments, ok := gitHubSegments(text); ok {
		return source.onGitHub(segments)
	}
	if !isGitURL(text) {
		return Source{}, diag.Usage("%q is not a folder, a git URL, owner/repo or a GitHub link", redact.URL(text))
	}
	return source, nil
}

// gitHubSegments returns the path of a link to GitHub, or of the owner/repo shorthand.
func gitHubSegments(text string) ([]string, bool) {
	if first, _, _ := strings.Cut(text, "/"); !strings.ContainsAny(first, ".:@") && !strings.HasPrefix(first, "-") {
		text = gitHub + text
	} else if !strings.Contains(first, ":") {
		text = "https://" + text
	}
	link, err := url.Parse(text)
	isPlainHTTPS := err == nil && link.Scheme == "https" && link.User == nil
	if !isPlainHTTPS || strings.TrimPrefix(strings.ToLower(link.Host), "www.") != "github.com" {
		return nil, false
	}
	segments := strings.Split(strings.Trim(link.Path, "/"), "/")
	return segments, len(segments) >= 2
}

func (s Source) onGitHub(segments []string) (Source, error) {
	whole := strings.Join(segments, "/")
	s.Location = gitHub + segments[0] + "/" + segments[1]
	if !isInside(whole) || !isGitURL(s.Location) {
		return Source{}, diag.Usage("%q is not a path on GitHub", whole)
	}
	rest := segments[2:]
	if len(rest) > 0 && rest[len(rest)-1] == host.SkillFileName {
		rest = rest[:len(rest)-1]
	}
	if len(rest) > 1 && (rest[0] == "tree" || rest[0] == "blob") {
		if err := checkRef(rest[1]); err != nil {
			return Source{}, err
		}
		s.linkTail = path.Join(rest[1:]...)
	} else if len(rest) > 0 {
		s.Path = path.Join(rest...)
	}
	return s, nil
}

// withLinkResolved splits a link's tail after the longest of refs that starts it, or else after its first part.
func (s Source) withLinkResolved(refs []string) Source {
	linked, _, _ := strings.Cut(s.linkTail, "/")
	for _, ref := range refs {
		if len(ref) > len(linked) && strings.HasPrefix(s.linkTail+"/", ref+"/") {
			linked = ref
		}
	}
	if s.Ref == "" {
		s.Ref = linked
	}
	s.Path = path.Join(".", s.linkTail[len(linked):])
	s.linkTail = ""
	return s
}

// String returns the location without credentials, for people and for the lock file.
func (s Source) String() string {
	link, err := url.Parse(s.Location)
	if err != nil || link.User == nil {
		return s.Location
	}
	// The user of an ssh URL is an account; that of an http URL is often a token.
	link.User = url.User(link.User.Username())
	if strings.HasPrefix(link.Scheme, "http") {
		link.User = nil
	}
	return link.String()
}

func isLocal(location string) bool {
	return filepath.IsAbs(location) || path.IsAbs(location) || strings.HasPrefix(location+"/", "./") ||
		strings.HasPrefix(location+"/", "../")
}

// isGitURL accepts git's own transports. "helper::address" is left out, as it names a program to run.
func isGitURL(text string) bool {
	if strings.HasPrefix(text, "-") || strings.ContainsFunc(text, unicode.IsControl) {
		return false
	}
	if scheme, _, ok := strings.Cut(text, "://"); ok {
		_, err := url.Parse(text)
		return err == nil && slices.Contains([]string{"https", "http", "ssh", "git", "file"}, scheme)
	}
	account, repository, ok := strings.Cut(text, ":")
	isAccount := len(account) > 1 && !strings.ContainsAny(account, "/ ")
	return ok && isAccount && repository != "" && repository[0] != ':'
}

// isRef keeps out what git would read as an option, a refspec or a revision expression.
func isRef(ref string) bool {
	return ref != "" && ref[0] != '-' && ref[0] != '+' && !strings.ContainsAny(ref, ` :*?[\^~`) &&
		!strings.ContainsFunc(ref, unicode.IsControl)
}

func checkRef(ref string) error {
	if ref != "" && !isRef(ref) {
		return diag.Usage("%q is not a branch, tag or commit", ref)
	}
	return nil
}
