package lint

import (
	"path/filepath"
	"slices"
	"sync"

	"clinectl/internal/skillops/skillindex"
	"clinectl/platform"
)

// indexes finds the skill indexes once for a run, since thousands of skills may ask about the same few.
type indexes struct {
	here      func() []skillindex.Index
	ofPackage sync.Map // a []skillindex.Index, by the folder of the package
}

func newIndexes(env platform.Env) *indexes {
	return &indexes{here: sync.OnceValue(func() []skillindex.Index { return existing(skillindex.Here(env)...) })}
}

func existing(all ...skillindex.Index) []skillindex.Index {
	return slices.DeleteFunc(all, func(index skillindex.Index) bool { return index.Read() == nil })
}

// giveWhole asks the indexes that count here, and that of the package in which the skill lies.
func (x *indexes) giveWhole(skillFile string) bool {
	root := filepath.Join(skillFile, "..", "..", "..", "..")
	ofPackage, isKnown := x.ofPackage.Load(root)
	if !isKnown {
		ofPackage = existing(skillindex.At(root))
		x.ofPackage.Store(root, ofPackage)
	}
	all := slices.Concat(x.here(), ofPackage.([]skillindex.Index))
	return slices.ContainsFunc(all, func(index skillindex.Index) bool { return index.GivesWhole(skillFile) })
}
