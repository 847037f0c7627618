package sources

import (
	"math"
	"slices"
	"strings"
)

// A term is a word of a sheet, and how much of the sheet is about it.
type term struct {
	word   string
	weight float32
}

// headingWeight is how many times a word of the title or the keywords counts.
const headingWeight = 4

func termsOf(s *Sheet) []term {
	if s.Problems != nil {
		return nil
	}
	weights := map[string]float32{}
	add := func(text string, weight float32) {
		for _, word := range words(text) {
			if !fillers[word] {
				weights[word] += weight
			}
		}
	}
	add(s.Title+" "+strings.Join(s.Keywords, " "), headingWeight)
	add(s.wording(), 1)
	terms := make([]term, 0, len(weights))
	for word, weight := range weights {
		terms = append(terms, term{word, weight})
	}
	return terms
}

// An index ranks sheets by BM25.
type index struct {
	sheets   []*Sheet
	postings map[string][]posting // by form, in the order of sheets
	damping  []float32            // for each sheet: a long one needs a word more often to rank as high
}

type posting struct {
	sheet  int32
	weight float32
}

func newIndex(sheets []*Sheet) *index {
	const k1, b = 1.2, 0.75
	ix := &index{sheets: sheets, postings: map[string][]posting{}, damping: make([]float32, len(sheets))}
	var total float32
	for i, s := range sheets {
		for _, t := range s.terms {
			ix.damping[i] += t.weight
			for _, form := range forms(t.word) {
				if list := ix.postings[form]; len(list) > 0 && list[len(list)-1].sheet == int32(i) {
					list[len(list)-1].weight += t.weight
				} else {
					ix.postings[form] = append(list, posting{int32(i), t.weight})
				}
			}
		}
		total += ix.damping[i]
	}
	for i, length := range ix.damping {
		ix.damping[i] = k1 * (1 - b + b*length*float32(len(sheets))/total)
	}
	return ix
}

// A query holds the forms of each of its words.
type query [][]string

func parseQuery(text string) (q query) {
	all := words(clean([]byte(text)))
	slices.Sort(all)
	for _, word := range slices.Compact(all) {
		if !fillers[word] {
			q = append(q, forms(word))
		}
	}
	return q
}

// search returns the best of the sheets that wanted accepts, best first.
func (ix *index) search(q query, limit int, wanted func(*Sheet) bool) []*Sheet {
	scores, weights := make([]float32, len(ix.sheets)), make([]float32, len(ix.sheets))
	for _, word := range q {
		var holders []int32
		for _, form := range word {
			for _, p := range ix.postings[form] {
				if weights[p.sheet] == 0 {
					holders = append(holders, p.sheet)
				}
				weights[p.sheet] = max(weights[p.sheet], p.weight)
			}
		}
		rarity := float32(math.Log(1 + (float64(len(ix.sheets)-len(holders))+0.5)/(float64(len(holders))+0.5)))
		for _, i := range holders {
			scores[i] += rarity * weights[i] / (weights[i] + ix.damping[i])
			weights[i] = 0
		}
	}
	var best []int
	for i, score := range scores {
		at := len(best)
		for at > 0 && scores[best[at-1]] < score {
			at--
		}
		if score > 0 && at < limit && wanted(ix.sheets[i]) {
			best = slices.Insert(best, at, i)[:min(len(best)+1, limit)]
		}
	}
	found := make([]*Sheet, len(best))
	for rank, i := range best {
		found[rank] = ix.sheets[i]
	}
	return found
}

// Search returns the sheets that best match some words, validated or not.
func (sh *shelf) Search(text string, limit int) []*Sheet {
	return sh.index().search(parseQuery(text), limit, func(*Sheet) bool { return true })
}

// excerpt returns the start of the paragraph that holds the most words of q.
func excerpt(s *Sheet, q query) string {
	const longest = 300
	best, most := "", -1
	for paragraph := range strings.SplitSeq(s.Body, "\n\n") {
		if strings.HasPrefix(paragraph, "#") && !strings.Contains(paragraph, "\n") {
			continue
		}
		held := map[string]bool{}
		for _, word := range words(paragraph) {
			for _, form := range forms(word) {
				held[form] = true
			}
		}
		count := 0
		for _, word := range q {
			if slices.ContainsFunc(word, func(form string) bool { return held[form] }) {
				count++
			}
		}
		if count > most {
			best, most = paragraph, count
		}
	}
	best = strings.Join(strings.Fields(best), " ")
	if len(best) > longest { // cut between words, lest half a figure be read as a whole one
		return best[:strings.LastIndex(best[:longest], " ")+1] + "…"
	}
	return best
}
