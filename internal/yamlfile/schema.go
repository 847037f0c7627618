package yamlfile

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A Schema is a JSON Schema, of draft 7, which editors know best.
type Schema = map[string]any

// AnyText is the schema of what [Node.Text] reads: 1.10 and true are text too.
func AnyText() Schema { return Schema{"type": []string{"string", "number", "boolean"}} }

// Ref returns a schema that stands for a definition, such as that of a [Form].
func Ref(name string) Schema { return Schema{"$ref": "#/definitions/" + name} }

// A place is all the values that the sample has for one key, or as the items or values of those.
type place struct {
	name  string
	nodes []*Node
}

// An object is all the maps that were read with the same known keys. Sharing one definition ends recursion.
type object struct {
	place
	known []string
}

type describer struct {
	*Recording
	objects     map[string]*object // by their known keys
	definitions Schema
	gaps        []string
}

// Schema describes what the loader takes. A comment that follows a key after `##` in the sample is its description.
// Gaps are what the loader knows of and the sample does not show; the schema lets anything stand there.
func (r *Recording) Schema(title string) (schema Schema, gaps []string) {
	d := &describer{Recording: r, objects: map[string]*object{}, definitions: Schema{}}
	d.collect(r.root)
	for _, o := range d.objects {
		d.definitions[o.name] = d.object(o)
	}
	schema = d.definitions[""].(Schema)
	delete(d.definitions, "")
	schema["$schema"], schema["title"], schema["definitions"] = "http://json-schema.org/draft-07/schema#", title, d.definitions
	slices.Sort(d.gaps)
	return schema, d.gaps
}

// collect finds the objects, and names each after the keys that lead to its first map.
func (d *describer) collect(n *Node) {
	if known := d.of(n).known; known != nil && n.kind == mapping {
		id := strings.Join(known, " ")
		if d.objects[id] == nil {
			d.objects[id] = &object{place{name: d.freeName(n)}, known}
		}
		d.objects[id].nodes = append(d.objects[id].nodes, n)
	}
	for _, item := range n.items {
		d.collect(item)
	}
}

func (d *describer) freeName(n *Node) string {
	var keys []string
	for ; n.parent != nil; n = n.parent {
		if d.of(n.parent).known != nil {
			keys = slices.Insert(keys, 0, n.key.text)
		}
	}
	name := strings.Join(keys, ".")
	for i := 2; d.definitions[name] != nil; i++ {
		name = strings.Join(keys, ".") + "-" + strconv.Itoa(i)
	}
	d.definitions[name] = true
	return name
}

// object requires the keys that every one of its maps needed, and leaves out those that every one refused.
func (d *describer) object(o *object) Schema {
	properties, required := Schema{}, []string(nil)
	for _, key := range o.known {
		p, needed, refused := place{name: strings.TrimPrefix(o.name+"."+key, ".")}, true, true
		var comment, hint string
		for _, n := range o.nodes {
			r, value := d.of(n), n.At(key)
			if value != nil {
				p.nodes, comment = append(p.nodes, value), cmp.Or(comment, value.key.comment())
			}
			hint = cmp.Or(hint, r.needed[key])
			needed = needed && value != nil && r.needed[key] != ""
			refused = refused && slices.Contains(r.refused, key)
		}
		if refused {
			continue
		}
		if needed {
			required = append(required, key)
		}
		schema := d.describe(p)
		if description := cmp.Or(comment, hint); description != "" {
			if schema["$ref"] != nil { // draft 7 ignores what stands beside it
				schema = Schema{"allOf": []Schema{schema}}
			}
			schema["description"] = description
		}
		properties[key] = schema
	}
	schema := Schema{"type": "object", "properties": properties, "additionalProperties": false}
	if required != nil {
		schema["required"] = required
	}
	return schema
}

// comment returns what follows ## on the line that the key n starts.
func (n *Node) comment() string {
	line, comment, _ := strings.Cut(n.file.lines[n.line-1], " ## ")
	if !strings.HasPrefix(strings.TrimLeft(line, " -"), n.text+":") {
		return ""
	}
	return comment
}

// describe gathers every shape that was read at a place.
func (d *describer) describe(p place) Schema {
	var one choice
	var all reading
	var items, values []*Node
	var sawMap, sawList, sawObject, sawForm bool
	for _, n := range d.spread(p.nodes, &all) {
		r := d.of(n)
		all.askedMap, all.askedList = all.askedMap || r.askedMap, all.askedList || r.askedList
		all.anything, all.mayBeEmpty = all.anything || r.anything, all.mayBeEmpty || r.mayBeEmpty
		sawMap, sawList = sawMap || n.kind == mapping, sawList || n.kind == list
		whole := slices.ContainsFunc(r.forms, func(f *Form) bool { return !f.Besides })
		for _, form := range r.forms {
			if whole || !r.text { // plain text covers the rest
				d.definitions[form.Name] = form.Schema()
				one.add(Ref(form.Name))
			}
		}
		switch {
		case whole:
			sawForm = true
		case r.known != nil && n.kind == mapping:
			one.add(Ref(d.objects[strings.Join(r.known, " ")].name))
			sawObject = true
		case r.pairs && n.kind == mapping:
			values = append(values, n.items...)
		case r.list:
			items = append(items, n.items...)
		case r.scalars != nil:
			one.add(r.scalars...)
		case r.text:
			one.add(AnyText())
		case !r.anything:
			d.gaps = append(d.gaps, p.name) // it was never read
		}
	}
	if all.anything && !sawObject {
		return Schema{}
	}
	if values != nil {
		one.add(Schema{"type": "object", "additionalProperties": d.describe(place{p.name + ".*", values})})
	}
	if items != nil {
		one.add(Schema{"type": "array", "items": d.describe(place{p.name + "[]", items})})
	}
	if len(one) == 0 || !sawForm && (all.askedMap && !sawMap || all.askedList && !sawList) {
		d.gaps = append(d.gaps, p.name)
		return Schema{}
	}
	if all.oneOrMore {
		one.add(Schema{"type": "array", "items": one.schema()})
	}
	if all.mayBeEmpty {
		one.add(Schema{"type": "null"})
	}
	return one.schema()
}

// spread puts its items in the place of a list that was read as one or more.
func (d *describer) spread(nodes []*Node, all *reading) (each []*Node) {
	for _, n := range nodes {
		r := d.of(n)
		if all.oneOrMore = all.oneOrMore || r.oneOrMore; r.oneOrMore && n.kind == list {
			each = append(each, n.items...)
		} else {
			each = append(each, n)
		}
	}
	return each
}

// A choice is schemas of which a value must fit one.
type choice []Schema

func (c *choice) add(schemas ...Schema) {
	for _, s := range schemas {
		if !slices.ContainsFunc(*c, func(old Schema) bool { return reflect.DeepEqual(old, s) }) {
			*c = append(*c, s)
		}
	}
}

func (c choice) schema() Schema {
	if len(c) == 1 {
		return maps.Clone(c[0])
	}
	return Schema{"anyOf": slices.Clone(c)}
}
