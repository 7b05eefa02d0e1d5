package release

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Compare orders versions by their numbers. Of two with the same, a pre-release comes first.
func Compare(a, b string) int {
	numbersA, restA := split(a)
	numbersB, restB := split(b)
	rank := func(rest string) int {
		switch {
		case rest == "":
			return 0
		case isPrerelease(rest):
			return -1
		}
		return 1
	}
	return cmp.Or(slices.Compare(trimZeros(numbersA), trimZeros(numbersB)), rank(restA)-rank(restB), strings.Compare(restA, restB))
}

func isPrerelease(rest string) bool {
	return rest != "" && !strings.HasPrefix(rest, ".post") && !strings.HasPrefix(rest, "+")
}

// split returns the numbers that lead a version, and what follows them.
func split(version string) (numbers []int, rest string) {
	version = strings.TrimPrefix(version, "v")
	lead := strings.TrimRight(version[:len(version)-len(strings.TrimLeft(version, "0123456789."))], ".")
	for part := range strings.SplitSeq(lead, ".") {
		number, _ := strconv.Atoi(part)
		numbers = append(numbers, number)
	}
	return numbers, version[len(lead):]
}

func trimZeros(numbers []int) []int {
	for len(numbers) > 0 && numbers[len(numbers)-1] == 0 {
		numbers = numbers[:len(numbers)-1]
	}
	return numbers
}

// satisfies applies a specifier such as ">=1.2,<2". A pre-release counts only where it is named.
func satisfies(version, specifier string) bool {
	numbers, rest := split(version)
	if isPrerelease(rest) && !strings.Contains(specifier, version) {
		return false
	}
	for clause := range strings.FieldsSeq(strings.ReplaceAll(strings.ReplaceAll(specifier, " ", ""), ",", " ")) {
		bound := strings.TrimLeft(clause, "<>=!~")
		prefix, _ := split(bound)
		startsWith := func(prefix []int) bool {
			return slices.Equal(append(numbers, 0, 0, 0)[:min(len(prefix), len(numbers)+3)], prefix)
		}
		order := Compare(version, bound)
		equal := order == 0 || strings.HasSuffix(bound, "*") && startsWith(prefix)
		if !map[string]bool{
			"==": equal, "===": equal, "!=": !equal, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0,
			"~=": order >= 0 && startsWith(prefix[:len(prefix)-1]),
		}[clause[:len(clause)-len(bound)]] {
			return false
		}
	}
	return true
}
