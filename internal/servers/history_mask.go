package servers

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"clinectl/config"
	"clinectl/internal/lazy"
	"clinectl/internal/mcp/login"
	"clinectl/internal/redact"
	"clinectl/internal/secrets"
	"clinectl/internal/store"
)

// HistoryMasker keeps the values of the secret store out of the history, and gives undo the values
// that the store holds by then. So undo never brings back a password that has been replaced.
type HistoryMasker struct {
	store secrets.Store

	values   map[string]string // by their ids in the store, which start with their names; nil until load
	logins   []knownLogin
	spelled  []spelledValue
	replacer *strings.Replacer // marks each of spelled; nil after a value has been added
}

// NewHistoryMasker returns the masker for one command.
func NewHistoryMasker(store secrets.Store) *HistoryMasker {
	return &HistoryMasker{store: store}
}

// The ways in which a file can spell a secret. They are part of the history's format.
const (
	formJSON    = "json"    // in a string
	formWrapped = "wrapped" // in a string of the description that a wrapped entry holds
	formRaw     = "raw"
)

func spell(value, form string) string {
	inString := func(text string) string {
		quoted := config.Raw(text)
		return quoted[1 : len(quoted)-1]
	}
	switch form {
	case formJSON:
		return inString(value)
	case formWrapped:
		return inString(strings.ReplaceAll(inString(value), "$", `\u0024`))
	}
	return value
}

// spelledValue is one spelling of the value that one or more secrets have.
type spelledValue struct {
	text, form string
	secrets    []string
	byServer   map[string]string // the first of secrets that is named after each server
}

// load reads the secrets that can be read without the keychain, which might ask to be unlocked.
// One in the keychain is known only in the run that stores it or that fills its gaps.
func (h *HistoryMasker) load() {
	if h.values != nil {
		return
	}
	h.values = map[string]string{}
	for name, value := range h.store.FileValues() {
		h.add(name, value)
	}
}

func (h *HistoryMasker) add(name, value string) {
	h.values[name] = value
	h.replacer = nil
	if grant, err := login.Decode(value); err == nil {
		h.logins = append(h.logins, knownLogin{secret: name, grant: grant})
	}
}

// learn adds the values that a command is about to store.
func (h *HistoryMasker) learn(values map[string]string) {
	h.load()
	for name, value := range values {
		known := len(h.logins)
		h.add(name, value)
		if len(h.logins) > known {
			h.logins[known].server, _, _ = strings.Cut(name, "."+loginKey)
		}
	}
}

// value returns what a secret holds now, or "" if it is gone.
func (h *HistoryMasker) value(name string) string {
	h.load()
	if _, known := h.values[name]; !known && name != "" {
		// The keychain has a time limit of its own, and undo reports a secret that is not set.
		value, _ := h.store.Item(context.Background(), name)
		h.add(name, value)
	}
	return h.values[name]
}

// Find returns the stored secrets and logins in a copy of a file.
func (h *HistoryMasker) Find(data []byte) []store.Credential {
	h.load()
	if len(h.values)+len(h.logins) == 0 || bytes.IndexByte(data, 0) >= 0 {
		return nil
	}
	all := slices.Concat(h.findLogins(data), h.findValues(string(data)))
	slices.SortStableFunc(all, func(a, b store.Credential) int { return a.At - b.At })
	var found []store.Credential
	end := 0
	for _, credential := range all {
		if credential.At >= end {
			found = append(found, credential)
			end = credential.At + credential.Length
		}
	}
	return found
}

// findValues has one pass over the text, however many secrets there are.
func (h *HistoryMasker) findValues(text string) []store.Credential {
	// The parts are by turns text and the number of a value.
	parts := strings.Split(h.marker().Replace(text), "\x00")
	var found []store.Credential
	at := 0
	for i := 1; i < len(parts); i += 2 {
		at += len(parts[i-1])
		number, _ := strconv.Atoi(parts[i]) // marker wrote it
		value := h.spelled[number]
		before := text[:at]
		after := text[at+len(value.text):]
		if name := value.likeliestSecret(before); standsAsCredential(name, before, value.text, after) {
			gap := store.Gap{At: at, Secret: name, Form: value.form}
			found = append(found, store.Credential{Gap: gap, Length: len(value.text)})
		}
		at += len(value.text)
	}
	return found
}

func (h *HistoryMasker) marker() *strings.Replacer {
	if h.replacer != nil {
		return h.replacer
	}
	const shortest = 4
	byText := map[string]*spelledValue{}
	for _, name := range slices.Sorted(maps.Keys(h.values)) {
		for _, form := range []string{formJSON, formWrapped, formRaw} {
			text := spell(h.values[name], form)
			if byText[text] == nil && len(text) >= shortest {
				byText[text] = &spelledValue{text: text, form: form, byServer: map[string]string{}}
			}
			if value := byText[text]; value != nil && value.form == form {
				value.addSecret(name)
			}
		}
	}
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	h.spelled = nil
	var pairs []string
	for i, text := range slices.SortedFunc(maps.Keys(byText), longestFirst) {
		h.spelled = append(h.spelled, *byText[text])
		pairs = append(pairs, text, "\x00"+strconv.Itoa(i)+"\x00")
	}
	h.replacer = strings.NewReplacer(pairs...)
	return h.replacer
}

func (v *spelledValue) addSecret(name string) {
	v.secrets = append(v.secrets, name)
	server, _, _ := strings.Cut(name, ".")
	v.byServer[server] = cmp.Or(v.byServer[server], name)
}

// likeliestSecret chooses among secrets that have one value. A secret is named after its server,
// so the one whose server the text has last had as a key is the one that belongs here.
func (v *spelledValue) likeliestSecret(before string) string {
	const lookBack = 8 << 10
	before = before[max(len(before)-lookBack, 0):]
	for end := strings.LastIndex(before, `":`); end >= 0; end = strings.LastIndex(before, `":`) {
		before = before[:end]
		key := before[strings.LastIndexByte(before, '"')+1:]
		if secret, found := v.byServer[key]; found {
			return secret
		}
	}
	return v.secrets[0]
}

var lastWord = lazy.Pattern(`(?i)([\w-]+)\W+(?:(?:bearer|basic|token) )?$`)

// standsAsCredential tells a short password such as "postgres" from the same word elsewhere.
func standsAsCredential(secret, before, value, after string) bool {
	const neverAWord = 12
	const lookBack = 100
	switch {
	case len(value) >= neverAWord:
		return true
	case after != "" && (unicode.IsLetter(rune(after[0])) || unicode.IsDigit(rune(after[0]))):
		return false
	case strings.HasSuffix(before, ":") && strings.HasPrefix(after, "@"): // in a URL
		return true
	}
	match := lastWord().FindStringSubmatch(before[max(len(before)-lookBack, 0):])
	if match == nil || strings.HasSuffix(before, "${secret:") {
		return false
	}
	key := strings.TrimLeft(match[1], "-")
	return redact.IsSecretName(key) || key != "" && strings.Contains(secret, "."+key)
}

// Restore fills the gaps in a copy of a file. A secret that is gone leaves a reference to itself,
// and a login that is gone leaves nothing.
func (h *HistoryMasker) Restore(data []byte, gaps []store.Gap) []byte {
	var filled []byte
	copied := 0
	lostLogin := false
	for _, gap := range gaps {
		filled = append(filled, data[copied:gap.At]...)
		copied = gap.At
		value := h.value(gap.Secret)
		if isTokenForm(gap.Form) {
			token := tokenOf(value, gap.Form)
			lostLogin = lostLogin || token == ""
			filled = append(filled, spell(token, formJSON)...)
		} else {
			filled = append(filled, spell(cmp.Or(value, secrets.Reference(secrets.NameIn(gap.Secret))), gap.Form)...)
		}
	}
	filled = append(filled, data[copied:]...)
	if lostLogin {
		return withoutEmptyLogins(filled)
	}
	return filled
}

// historyMasker returns the manager's masker, or one that masks nothing that anyone reads.
func (m Manager) historyMasker() *HistoryMasker {
	if masker, ok := m.Store.Masker.(*HistoryMasker); ok {
		return masker
	}
	return NewHistoryMasker(m.NewSecrets().Store)
}
