package expr

import (
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// loop compiles a comprehension, which is what every macro but has expands to.
func (c *compiler) loop(e ast.ComprehensionExpr) node {
	over, start := c.compile(e.IterRange()), c.compile(e.AccuInit())
	start.eval = growInPlace(e, start.eval)
	outer, before := len(c.visible), c.size
	total := c.declare(e.AccuVar(), start)
	first, second := c.declare(e.IterVar(), node{flow: over.flow}), -1
	if e.HasIterVar2() {
		second = c.declare(e.IterVar2(), node{flow: over.flow})
	}
	more, step := c.compile(e.LoopCondition()), c.compile(e.LoopStep())
	stepCost := c.size - before
	c.visible = c.visible[:outer+1]
	c.visible[outer].flow = flowOf(start, step)
	result := c.compile(e.Result())
	c.visible = c.visible[:outer]

	return node{kind: result.kind, flow: result.flow, eval: func(f frame) ref.Val {
		collection := over.eval(f)
		list, isList := collection.(traits.Lister)
		object, isMap := collection.(traits.Mapper)
		if isMap {
			list = newList(f.sortedKeys(object))
		} else if !isList {
			return mismatch("a macro", collection)
		}
		f.locals[total] = start.eval(f)
		for i := range types.Int(length(list)) {
			if more.eval(f) == types.False {
				break
			}
			f.spend(stepCost)
			switch item := list.Get(i); {
			case second < 0:
				f.locals[first] = fromLibrary(item)
			case isMap:
				f.locals[first], f.locals[second] = fromLibrary(item), object.Get(item)
			default:
				f.locals[first], f.locals[second] = fromInt(int64(i)), item
			}
			f.locals[total] = step.eval(f)
		}
		switch grown := f.locals[total].(type) {
		case traits.MutableLister:
			f.locals[total] = grown.ToImmutableList()
		case traits.MutableMapper:
			f.locals[total] = grown.ToImmutableMap()
		}
		return result.eval(f)
	}}
}

// accumulator is the parser's name for what a macro builds. No source can spell it.
const accumulator = "@result"

// growInPlace starts a macro's list or map as a mutable one, so that building it takes linear time.
func growInPlace(e ast.ComprehensionExpr, start func(frame) ref.Val) func(frame) ref.Val {
	switch {
	case e.AccuVar() == accumulator && e.AccuInit().Kind() == ast.ListKind:
		return func(frame) ref.Val { return types.NewMutableList(adapter{}) }
	case e.AccuVar() == accumulator && e.AccuInit().Kind() == ast.MapKind:
		return func(frame) ref.Val { return types.NewMutableMap(adapter{}, map[ref.Val]ref.Val{}) }
	}
	return start
}
