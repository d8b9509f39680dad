// Takes the place of Sphinx's search, which ranks whole pages and quotes their code.
// The index, one entry a section, is written by retailcausal/publishing/search.py.
const Search = {
  setIndex(entries) {
    const stemmer = new Stemmer();
    const stems = (text) =>
      (text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [])
        .map((word) => stemmer.stemWord(word));
    const query = new URLSearchParams(location.search).get("q") ?? "";
    const wanted = stems(query);
    const telling = wanted.filter((word) => !new Set(stopwords).has(word));
    const spaced = (words) => ` ${words.join(" ")} `;
    const phrases = (words) => spaced(words).split(spaced(wanted)).length - 1;
    const hasAll = (words) => (telling.length ? telling : wanted).every((w) => words.includes(w));

    function score(address, entry) {
      const [title, text] = [stems(entry.title), stems(entry.text)];
      const terms = entry.terms.map(stems);
      const teaches = terms.some((term) => spaced(term) === spaced(wanted));
      if (!teaches && !hasAll([...title, ...text, ...terms.flat()])) return 0;
      const weight = address.startsWith("notebooks/") ? 1 : 0.5;
      const named = 20 * phrases(title) + 8 * hasAll(title) + 10 * terms.some(phrases);
      return 1000 * teaches + weight * (1 + named + 4 * Math.log1p(phrases(text)));
    }

    function excerpt(text) {
      const sentences = text.split(/(?<=[.?!]) (?=[A-Z])/);
      const first = (test) => sentences.findIndex((sentence) => test(stems(sentence)));
      const at = [first(phrases), first(hasAll), 0].find((index) => index >= 0);
      const passage = sentences.slice(at, at + 2).join(" ");
      return passage.length > 320 ? `${passage.slice(0, 320).replace(/ \S*$/, "")}…` : passage;
    }

    function add(parent, tag, properties) {
      return parent.appendChild(Object.assign(document.createElement(tag), properties));
    }

    document.addEventListener("DOMContentLoaded", () => {
      if (!wanted.length) return;
      document.querySelectorAll("input[name=q]").forEach((input) => (input.value = query));
      const found = Object.entries(entries)
        .map(([address, entry]) => ({ address, ...entry, score: score(address, entry) }))
        .filter((entry) => entry.score)
        .sort((a, b) => b.score - a.score);
      const results = document.getElementById("search-results");
      const count = found.length === 1 ? "1 section matches" : `${found.length} sections match`;
      add(results, "p", { className: "search-summary", textContent: `${count} “${query}”.` });
      const list = add(results, "ul", { className: "search" });
      for (const { address, chapter, title, text } of found) {
        const item = add(list, "li");
        const textContent = title === chapter ? title : `${chapter} › ${title}`;
        add(item, "a", { href: address, textContent });
        add(item, "p", { className: "context", textContent: excerpt(text) });
      }
    });
  },
};
