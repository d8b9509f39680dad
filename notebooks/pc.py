# %% [markdown]
# # Conditional independence and PC
#
# A store manager goes through the accounts and finds something odd. "In weeks when our supplier charges us more, we sell less. But shoppers never see our invoices. How can they know?"
#
# They don't, of course. The invoice moves the shelf price, and the shelf price moves the shoppers. That story can be tested: among weeks with the *same* shelf prices, the invoice should tell us nothing about sales. The PC algorithm, named after Peter Spirtes and Clark Glymour, runs such tests by the dozen and assembles a causal graph from the answers. We shall see how far it gets, and why it stalls on the very question that Lai and Bessler ask.
#
# > **Aims.** After this chapter you can read independence off a graph, test it in data, run PC by hand, and say which arrows no amount of Gaussian data can direct.
# >
# > **Prerequisites.** Correlation, linear regression and p-values. The variables Pr, Pm and Q are introduced in [channel power and scanner data](channel_power.ipynb).
# >
# > **Time.** About two hours. **Follows** Lai and Bessler (2015), section II and Table 1.

# %%
from itertools import combinations, permutations, product
from textwrap import fill

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import retailcausal as rc
from retailcausal.data import random_dag, simulate_linear
from retailcausal.discovery import Knowledge, d_separated, fisher_z, pc_oracle
from retailcausal.graphs import relation
from retailcausal.plots import style
from retailcausal.plots.graphs import draw_graph, draw_graphs
from retailcausal.publishing.page import Page

page = Page()
rng = np.random.default_rng(page.seed)

# %% [markdown]
# ## Directed acyclic graphs
#
# A *graph* has a *node* for each variable and a line, or *edge*, between some pairs. Two variables that share an edge are *neighbours*. An edge with an arrowhead runs from a direct cause, the *parent*, to its effect, the *child*. A *path* is any run of edges, whichever way they point, and a variable's *descendants* are those reached by following arrows. A graph whose arrows never lead back to their start is a *directed acyclic graph*, or DAG (the paper's footnotes 1 and 4).
#
# ### Structural equations and shocks
#
# To judge a method we need a case where we know the answer, so we build one. A good orange crop lowers the manufacturer's price Pm. The retail price Pr follows Pm and a rival's price. The quantity sold Q falls with Pr and rises with the rival's price. Each variable is a weighted sum of its parents plus a Gaussian *shock* of its own, a random term that stands for everything else that moves it. Such a recipe is a *structural equation* (footnote 3). For example, $P_r = 0.8\,P_m + 0.5\,\text{Rival} + e$. Each shock has variance 1, so the simulated numbers are in "model units" and not in dollars.

# %%
weights = {
    ("Crop", "Pm"): -0.8,
    ("Pm", "Pr"): 0.8,
    ("Rival", "Pr"): 0.5,
    ("Pr", "Q"): -1.0,
    ("Rival", "Q"): 1.0,
}
truth = simulate_linear(weights, rows=1000, shocks="gaussian", seed=page.seed)
market, dag = truth.data, truth.to_networkx()

# %% [markdown]
# Now forget the weights and look only at the data. A first idea is to join every pair of variables that is significantly correlated. (`fisher_z` tests a correlation. We look inside it shortly.)

# %%
pairs = combinations(market, 2)
correlated = [(a, b) for a, b in pairs if fisher_z(market, a, b).pvalue < 0.01]

# %% tags=["hide-input"]
places = {
    "Crop": (-0.45, 0.15),
    "Pm": (0, 1.1),
    "Pr": (1.3, 1.1),
    "Rival": (1.75, 0.15),
    "Q": (0.65, -0.5),
}
links = pd.DataFrame(correlated, columns=["cause", "effect"])
links = links.assign(decided=False, reason="not yet directed")
fig = draw_graphs(
    {"The true graph": truth, "Every correlated pair": links}, side=2.3, positions=places
)
fig.legends.clear()
page.figure(
    fig,
    "correlation-is-not-adjacency",
    data="simulation",
    caption=f"The market has {len(weights)} arrows, but {len(correlated)} of its 10 pairs are correlated.",
    alt="Two graphs on Crop, Pm, Pr, Rival and Q. The true one has five arrows. The second has undirected lines for those five and for several pairs that are linked only through others.",
)

# %% [markdown]
# Correlation is passed along chains of arrows. So it joins Crop to Pr and to Q, and Pm to Q, although none of these pairs has an arrow. We need a test that tells a direct link from a relayed one.
#
# ## Conditional independence and partial correlation
#
# $X$ is *conditionally independent* of $Y$ given $Z$ if, once we know $Z$, learning $Y$ tells us nothing more about $X$:
#
# $$P(x \mid y, z) = P(x \mid z).$$
#
# The paper writes this as $I(X, Y \mid Z)$. In a linear Gaussian system it is easy to check. Regress $X$ on $Z$, regress $Y$ on $Z$, and correlate what is left. The result is the *partial correlation*, and it is zero exactly when the two are conditionally independent. "Holding $Z$ fixed" is our short name for this, and it is the same thing as controlling for $Z$ in a regression. Here is the manager's puzzle, with both shelf prices, ours and the rival's, held fixed.


# %%
def leftover(names, given):
    """What a regression on the columns `given` leaves unexplained."""
    z = np.column_stack([np.ones(len(market)), market[given]])
    return market[names] - z @ np.linalg.lstsq(z, market[names])[0]


rest = leftover(["Pm", "Q"], given=["Pr", "Rival"])
r = rest["Pm"].corr(rest["Q"])


# %% tags=["hide-input"]
def scatters(panels):
    fig, axes = plt.subplots(1, 2, figsize=(4.6, 2.7))
    for ax, (title, table) in zip(axes, panels.items(), strict=True):
        x, y = table.to_numpy().T
        ax.scatter(x, y, s=6, alpha=0.4, color=style.GREY, linewidths=0)
        ends = np.array([x.min(), x.max()])
        ax.plot(ends, np.polyval(np.polyfit(x, y, 1), ends), color=style.INK)
        ax.set_title(
            f"{title}\ncorrelation {np.corrcoef(x, y)[0, 1]:z.2f}".replace("-", "−")
        )
        ax.set_xlabel(f"{table.columns[0]} (model units)")
        ax.set_ylabel(f"{table.columns[1]} (model units)")
    return fig


page.figure(
    scatters({"As observed": market[["Pm", "Q"]], "Pr and Rival held fixed": rest}),
    "screening-off",
    data="simulation",
    caption="Sales fall with the manufacturer's price, until we compare weeks with the same shelf prices.",
    alt="Two scatter plots of Q against Pm. The first slopes down. The second, of residuals given Pr and Rival, is a round cloud with a flat line.",
)

# %% [markdown]
# The slope has gone.
#
# ### Fisher's z
#
# Is the remaining correlation $r$ small enough to be chance? With $n$ rows and $k$ variables held fixed, *Fisher's z*,
#
# $$z = \sqrt{n - k - 3}\;\operatorname{artanh} r,$$
#
# is close to standard normal when the true partial correlation is zero, so a value beyond about 2 in size is evidence of dependence. (The inverse hyperbolic tangent, artanh, leaves a small $r$ almost unchanged.) We work it out, then ask the package.

# %%
z = np.sqrt(len(market) - 2 - 3) * np.arctanh(r)
raw = fisher_z(market, "Pm", "Q")
test = fisher_z(market, "Pm", "Q", given=["Pr", "Rival"])
print(f"by hand: r = {r:.3f}, z = {z:.2f}")
print(f"package: r = {test.correlation:.3f}, z = {test.z:.2f}, p = {test.pvalue:.2f}")

# %% [markdown]
# Holding the shelf prices fixed takes the size of $z$ from {eval}`f"{abs(raw.z):.0f}"` to {eval}`f"{abs(z):.2f}"`. The paper, too, tests under the Gaussian assumption, with the TETRAD program. PC would accept any other test of conditional independence in its place (footnote 2).
#
# ### A robust test, for shocks that share a volatility
#
# Retail weeks are not all alike. Around a holiday every price jumps about, each for its own reasons, and in a quiet month none does. The shocks then *share a volatility*: they are large in the same weeks, though the sign of one says nothing about the sign of another. A few wild weeks decide the correlation, so it varies more from sample to sample than Fisher allowed.
#
# We can measure how much more. Scale the two sets of residuals, $a_t$ and $b_t$, to variance 1. Their correlation is the mean of $a_t b_t$, so if it is truly zero the variance of $z$ is
#
# $$\tau = \frac1n \sum_t a_t^2\, b_t^2.$$
#
# For independent residuals $\tau$ is about 1. The *robust* test divides $z$ by $\sqrt\tau$ whenever $\tau$ is larger. We try both tests on two prices with no arrow between them, in markets where one week in five is wilder than the rest.

# %%
alarms = []
for wildness, _ in product([1, 2, 4], range(page.pick(seminar=300, paper=1000))):
    volatility = np.where(rng.random((250, 1)) < 0.2, wildness, 1)
    prices = pd.DataFrame(volatility * rng.normal(size=(250, 2)), columns=["Pm", "Pr"])
    both = [fisher_z(prices, "Pm", "Pr", robust=robust) for robust in (False, True)]
    alarms.append((wildness, *(one.pvalue < 0.05 for one in both)))
alarms = pd.DataFrame(alarms, columns=["wildness", "Fisher's z", "robust"])
alarms = alarms.groupby("wildness").mean()

# %% tags=["hide-input"]
page.table(
    alarms.map("{:.0%}".format).rename_axis("Wild weeks' spread, as a multiple"),
    data="simulation",
    caption="How often each test finds a link that is not there, at a level of 5%. Only the robust test stays near its level.",
)

# %% [markdown]
# In the wildest markets Fisher's z reports a link in {eval}`f"{alarms.iloc[-1, 0]:.0%}"` of samples, and the robust test in {eval}`f"{alarms.iloc[-1, 1]:.0%}"`. Where all weeks are alike the two nearly agree. So `rc.pc` uses the robust test, and `test="fisher"` gives the paper's. Either way, each test uses all the rows that have its own variables, so a few missing cells cost little.
#
# ## Chains, forks and colliders
#
# Why did we hold the rival's price fixed as well as our own? The graph says so. Every path is made of three kinds of junction.

# %% tags=["hide-input"]
junctions = {
    "Chain\nfixing Z blocks it": [("X", "Z"), ("Z", "Y")],
    "Fork\nfixing Z blocks it": [("Z", "X"), ("Z", "Y")],
    "Collider\nfixing Z opens it": [("X", "Z"), ("Y", "Z")],
}
page.figure(
    draw_graphs(junctions, side=1.5, positions={"X": (0, 0), "Z": (1, 1), "Y": (2, 0)}),
    "three-junctions",
    data="diagram",
    caption="Dependence flows through a chain or a fork unless Z is held fixed. At a collider it flows only if Z is held fixed.",
    alt="Three graphs on X, Z and Y: a chain from X through Z to Y, a fork from Z to both, and a collider with both arrows pointing at Z.",
)

# %% [markdown]
# In a *chain*, X acts on Y through Z. In a *fork*, Z is a common cause of both. Either way X and Y are dependent, and holding Z fixed removes the dependence, as intuition says. The *collider*, where Z is a common effect, behaves in the opposite way, and everything that PC knows about direction comes from it. Our supplier and our rival set their prices independently. But suppose that our shelf price is high this week and the invoice is low. Then the rival is probably dear, because something must explain our price. Holding a common effect fixed makes its causes dependent.

# %% tags=["hide-input"]
pair = ["Pm", "Rival"]
page.figure(
    scatters({"As observed": market[pair], "Pr held fixed": leftover(pair, ["Pr"])}),
    "collider",
    data="simulation",
    caption="Two independent causes of the retail price become correlated when it is held fixed.",
    alt="Two scatter plots of Rival against Pm. The first is a round cloud. The second, of residuals given Pr, slopes down.",
)

# %% [markdown]
# So controlling for more is not always safer.
#
# ## d-separation
#
# The general rule for reading independence off a graph is called *d-separation* (section II.B). A set $S$ of variables that we hold fixed *blocks* a path if the path has
#
# 1. a chain or fork whose middle variable is in $S$, or
# 2. a collider that is not in $S$ and has no descendant in $S$.
#
# A path that is not blocked is *open*. Two variables are *d-separated* by $S$ if it blocks every path between them. Try each question below on the true graph before you read the answers.

# %%
questions = [("Pm", "Rival", []), ("Pm", "Rival", ["Pr"]), ("Pm", "Rival", ["Q"])]
questions += [("Pm", "Q", []), ("Pm", "Q", ["Pr"]), ("Pm", "Q", ["Pr", "Rival"])]
answers = []
for a, b, held in questions:
    blocked = d_separated(dag, a, b, held)
    partial = fisher_z(market, a, b, held).correlation
    answers.append((f"{a}, {b}", ", ".join(held) or "nothing", blocked, partial))

# %% tags=["hide-input"]
answers = pd.DataFrame(
    answers, columns=["pair", "held fixed", "d-separated", "partial correlation"]
)
page.table(
    answers.assign(**{"partial correlation": answers.iloc[:, -1].map("{:.3f}".format)}),
    data="simulation",
    caption="The partial correlation is near zero where the graph says d-separated, and only there.",
)

# %% [markdown]
# The fifth row answers our question. Holding Pr fixed blocks the chain Pm → Pr → Q, but it opens the path Pm → Pr ← Rival → Q. It takes Rival to close that one. In the third row, holding Q fixed opens two paths: Pm → Pr → Q ← Rival, on which Q is the collider, and Pm → Pr ← Rival, because Q is a descendant of the collider Pr.
#
# ### The Markov condition, faithfulness and causal sufficiency
#
# The graph and the data agreed in that table. Three assumptions make it so.
#
# **The causal Markov condition.** Once we know a variable's parents, no other variable tells us any more about it, except its own descendants. Equivalently, the joint distribution of the $d$ variables splits into one factor for each:
#
# $$\begin{aligned}&p(x_1, \dots, x_d) \\ &\quad = \prod_{i=1}^{d} p(x_i \mid \text{parents of } x_i).\end{aligned} \tag{1}$$
#
# It follows that whatever is d-separated is independent. In the words of the paper's Definition 1, the graph is an *I-map*, or independence map, of the distribution.
#
# **Faithfulness**, which the paper also calls stability (footnote 6). This assumes the converse: whatever is independent is d-separated. It fails if the effects along two paths happen to cancel (exercise 1). When it holds, the graph is a *D-map*, or dependence map. A graph that is both is a *perfect map*, and only then can tests stand in for the graph. (Definition 1 states these maps for undirected graphs. For a DAG, read d-separation for "intercepts all paths".)
#
# **Causal sufficiency** (also footnote 6). No common cause of two of our variables is missing from the data, so the shocks are independent.
#
# ## The PC algorithm: skeleton, colliders and Meek's rules
#
# Two variables are joined by an edge exactly when *no* set d-separates them. Trying every set would be slow, but there is a short cut. If any set separates a pair, then so do the parents of one of the two, and parents are neighbours. So PC need look only among the neighbours that a variable still has, and it starts with the smallest sets. This is the paper's Table 1:
#
# 1. Join every pair.
# 2. For $k = 0, 1, 2, \dots$: remove an edge if holding fixed some $k$ other neighbours of one of its ends makes the pair independent (footnote 5). Record those $k$ variables as the pair's *separating set*. The edges that are left, still without arrowheads, are the *skeleton*.
# 3. Wherever X – Z – Y has no edge between X and Y, draw the collider X → Z ← Y if Z is **not** in their separating set.
# 4. Direct each edge whose other direction would force a new collider or a cycle. The patterns to look for are known as *Meek's rules*.
#
# > **A misprint.** Table 1 prints step 3 without the "not". The paper's own account of d-separation, just above the table, has it right: holding a collider fixed would have made X and Y dependent.
#
# To watch the logic free of sampling error, we let an *oracle* answer each test by d-separation in the true graph. Before each move of the slider, predict what will happen.

# %%
ideal = pc_oracle(dag)


# %% tags=["hide-input"]
def search_step(step):
    fig, ax = plt.subplots(figsize=(4.2, 3.7))
    draw_graph(ideal.edges_after(step), ax, positions=places)
    change, why = "start", "join every pair"
    if step:
        change, why = ideal.trace.loc[step, ["change", "why"]]
    ax.set_title(
        f"Step {step}: {'no change' if change == 'none' else change}", weight="bold"
    )
    fig.supxlabel("\n".join([*fill(why, 42).splitlines(), " "][:2]), size=10)
    return fig


page.slider(
    search_step,
    "pc-steps",
    controls={"Step": range(len(ideal.trace) + 1)},
    data="diagram",
    caption="PC removes five edges, finds one collider, and directs two more edges by Meek's rules.",
    alt="A graph on Crop, Pm, Pr, Rival and Q with a slider. It starts with every pair joined and ends with four arrows and an undirected edge between Crop and Pm. The next table lists the same steps.",
)

# %% tags=["hide-input"]
page.table(
    ideal.trace.drop(columns="pvalue").reset_index(),
    data="diagram",
    caption="The same search, as the result's trace records it.",
)

# %% [markdown]
# One collider does all the work. Once Pm → Pr is known, Q → Pr would make a second collider that the tests did not find, so Pr → Q. Then Q → Rival would close a cycle, so Rival → Q. Nothing reaches the edge between Crop and Pm. We know that prices do not cause harvests, but the correlations do not.
#
# (The table counts several separating sets for a pair, where the paper's algorithm keeps only the first. We come to that [below](#the-stable-skeleton-and-the-majority-rule).) Now the same search with real tests on the simulated rows:

# %%
fit = rc.pc(market, alpha=0.01)
agreed = sum(
    relation(fit.edges, *p) == relation(ideal.edges, *p) for p in combinations(market, 2)
)
fit

# %% [markdown]
# Compare it with the slider's last step: the sample and the oracle agree on {eval}`agreed` of the 10 pairs. Every method in Part I reports an edge table like this one. An edge is `decided` if the method can give it a direction. Otherwise `reason` says why not, and the order of `cause` and `effect` is no finding: PC simply lists the names alphabetically. The next section explains the reason given here, *equivalent graphs*.
#
# ## Markov equivalence: what PC cannot know
#
# Lai and Bessler have no rival and no crop. They have Pm, Pr and Q, and two stories to tell apart. In one the manufacturer leads: Pm → Pr → Q. In the other the retailer leads: Pm ← Pr → Q. Do their correlations differ? Let us work out those that each story implies.
#
# Stack the variables in a vector $x$ and their shocks in $e$. Put the weights in a matrix $B$, with a row for each effect and a column for each cause. The structural equations then read $x = Bx + e$, so $x = (I - B)^{-1}e$, where $I$ is the identity matrix. Write $A$ for $(I - B)^{-1}$, which mixes the shocks into the variables, and $D$ for the diagonal matrix of the shocks' variances. The covariance matrix of $x$ is $A D A^\top$. We give both stories the weights 0.8 and −0.6, and choose $D$ so that every variable has variance 1.


# %%
def implied(b, shock_variances):
    """The covariance of Pm, Pr and Q. In b, rows are effects."""
    mixing = np.linalg.inv(np.eye(3) - np.array(b))
    return mixing @ np.diag(shock_variances) @ mixing.T


manufacturer_leads = implied([[0, 0, 0], [0.8, 0, 0], [0, -0.6, 0]], [1, 0.36, 0.64])
retailer_leads = implied([[0, 0.8, 0], [0, 0, 0], [0, -0.6, 0]], [0.36, 1, 0.64])
print(manufacturer_leads, retailer_leads, sep="\n\n")

# %% [markdown]
# They are the same matrix. A Gaussian distribution is fixed by its means and covariances, so with Gaussian shocks the two stories give data with the *very same distribution*. No test, no algorithm and no sample size can tell them apart.
#
# DAGs with the same d-separations are *Markov equivalent*. That happens exactly when they have the same skeleton and the same *v-structures*: colliders whose two parents have no edge between them. These are the colliders that step 3 finds. PC returns the whole set of DAGs that are equivalent to the true one, its *equivalence class*. It draws an arrow where all members agree, and leaves the edge undecided where they differ.

# %%
stories = {
    "Manufacturer leads": [("Pm", "Pr"), ("Pr", "Q")],
    "Retailer leads": [("Pr", "Pm"), ("Pr", "Q")],
    "Pm moves Q too": [("Pr", "Pm"), ("Pr", "Q"), ("Pm", "Q")],
    "Pm and Q move Pr": [("Pm", "Pr"), ("Q", "Pr")],
}
classes = {name: pc_oracle(arrows) for name, arrows in stories.items()}

# %% tags=["hide-input"]
fig, axes = plt.subplots(len(stories), 2, figsize=(4.2, 6.6))
for (left, right), name in zip(axes, stories, strict=True):
    draw_graph(stories[name], left, title=name)
    draw_graph(classes[name], right, title="What PC can learn")
page.figure(
    fig,
    "equivalence-classes",
    data="diagram",
    caption="With perfect tests, PC gives the same answer whether the manufacturer or the retailer leads. It directs only the collider. A dashed edge is undecided.",
    alt="Four true graphs on Pm, Pr and Q, each beside the graph that PC returns. The chain and the fork give the same undirected path, the triangle gives an undirected triangle, and the collider keeps its arrows.",
)

# %% [markdown]
# With three variables, PC directs an edge only if two of them are independent and both cause the third. The paper's finding that PC "is not able to assign direction" is therefore no fault of the data or the software. It is what a correct PC must say about either story.
#
# ### Prior knowledge and tiers
#
# Knowledge can do what a collider does. If the wholesale price is fixed by contract before the week begins, we put it in an earlier *tier*: nothing in a later tier may cause it. That directs Pm → Pr. Meek's rules then add Pr → Q, since the reverse would make a collider that the tests did not find.

# %%
contract = Knowledge(tiers=[["Pm"], ["Pr", "Q"]])
pc_oracle(stories["Manufacturer leads"], knowledge=contract)

# %% [markdown]
# One assumption bought two arrows, and the table marks both as *assumed*, since the tests alone would have given neither. But we assumed that Pm comes first, which is the very thing that the paper wants to find out, so here it will not do. `Knowledge` also takes `forbidden` and `required` arrows, and `rc.pc` and `rc.lingam` both accept it.
#
# ### Hidden causes and FCI
#
# PC also cannot know about a variable that is not in the table. It takes causal sufficiency on trust, and a hidden common cause at best shows as a contradiction (exercise 3). The *FCI* algorithm, for fast causal inference, drops that assumption and says less in return. This package leaves it to causal-learn (`pip install causal-learn`):
#
# ```python
# from causallearn.search.ConstraintBased.FCI import fci
#
# graph, edges = fci(market.to_numpy(), alpha=0.01, node_names=list(market))
# print(*edges, sep="\n")
# ```
#
# In its answer, `Pm <-> Pr` means that neither price causes the other and something hidden moves both. A circle, as in `Crop o-> Pm`, is an end that the data leave open.
#
# ## With real samples
#
# Real tests make mistakes, and Table 1 lets one mistake feed the next. Here are its steps 1 to 3, just as printed but for the misprint.


# %%
def table_1(data, alpha):
    """The skeleton and the colliders that the published algorithm finds."""
    near, parted = {a: [b for b in data if b != a] for a in data}, {}
    for k, (a, b) in product(range(len(near) - 1), permutations(near, 2)):
        for held in combinations([c for c in near[a] if c != b], k):
            if b in near[a] and fisher_z(data, a, b, held).pvalue >= alpha:
                near[a].remove(b)
                near[b].remove(a)
                parted[frozenset([a, b])] = held
    colliders = {
        (ends, c)
        for ends, held in parted.items()
        for c in near
        if ends <= set(near[c]) and c not in held
    }
    return set(parted), colliders


# %% [markdown]
# ### The stable skeleton and the majority rule
#
# Table 1 stops at the first separating set that it meets, and each removal changes the neighbours for the next test. Both depend on the order of the columns, which ought to be irrelevant. We reverse the columns of some random data sets and count how often the answer changes.

# %%
changed = []
for _ in range(page.pick(seminar=12, paper=36)):
    graph = random_dag(7, 0.5, seed=rng)
    data = simulate_linear(graph, 250, "gaussian", seed=rng).data
    flipped = data.iloc[:, ::-1]
    published = table_1(data, 0.1) != table_1(flipped, 0.1)
    ours = not rc.pc(data, 0.1).edges.equals(rc.pc(flipped, 0.1).edges)
    changed.append((published, ours))
published_changes, our_changes = np.sum(changed, axis=0)

# %% [markdown]
# With seven variables and 250 rows, Table 1 changed its skeleton or its colliders in {eval}`published_changes` of {eval}`len(changed)` data sets. `rc.pc` never changed its answer. It makes three repairs.
#
# - **A stable skeleton.** Throughout round $k$ it uses the neighbours that each variable had when the round began, so one removal cannot change the next test.
# - **A vote on colliders.** It tries every set of neighbours, and draws X → Z ← Y if Z is missing from most of those that separate X and Y. A tie leaves the edges undecided, with the reason *weak evidence*.
# - **No overwriting.** If two colliders claim one edge in opposite directions, or arrows form a cycle, those edges stay undecided, with the reason *conflicting colliders*.
#
# With only three variables the order matters much less, so this is no mark against the paper's results. It matters once you bring more columns.
#
# ### Choosing the level of the tests
#
# PC removes an edge when a test *fails* to reject. That reverses the usual habit: a strict (small) significance level $\alpha$ is not cautious, because it deletes every edge that the sample is too small to prove. The paper uses 0.1, which Spirtes, Glymour and Scheines advise for 100 to 300 rows (footnote 20). We can try that advice on random graphs, by counting the true edges that PC misses and the false ones that it keeps.


# %%
def adjacencies(graph):
    return {frozenset(row[:2]) for row in graph.edges.to_numpy()}


errors = []
for rows, _ in product([100, 250, 2000], range(page.pick(seminar=70, paper=200))):
    graph = random_dag(6, 0.4, weights=(0.2, 0.8), seed=rng)
    world = simulate_linear(graph, rows, "gaussian", seed=rng)
    true = adjacencies(world)
    for alpha in [0.001, 0.01, 0.05, 0.1, 0.2, 0.4]:
        found = adjacencies(rc.pc(world.data, alpha, test="fisher"))
        errors.append((rows, alpha, len(true - found), len(found - true)))
errors = pd.DataFrame(errors, columns=["rows", "alpha", "missed", "false"])
errors = errors.groupby(["rows", "alpha"]).mean()
total = errors.sum(axis=1).unstack()

# %% tags=["hide-input"]
fig, axes = plt.subplots(3, figsize=(4.4, 5.6), sharex=True, sharey=True)
for ax, size in zip(axes, total.index, strict=True):
    ax.plot(
        errors.loc[size, "missed"], "o-", ms=4, color=style.BLUE, label="true edges missed"
    )
    ax.plot(
        errors.loc[size, "false"], "s-", ms=4, color=style.ORANGE, label="false edges kept"
    )
    ax.plot(total.loc[size], "--", color=style.INK, label="both")
    ax.axvline(0.1, color=style.GREY, lw=0.8, ls=":", label="the paper's level")
    ax.set(xscale="log", title=f"{size:,} rows", ylabel="Mean mistakes")
ax.set_xticks([0.001, 0.01, 0.1], ["0.001", "0.01", "0.1"])
ax.set_xlabel("Level of each test, α")
fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2)
page.figure(
    fig,
    "level",
    data="simulation",
    caption="In small samples a strict level loses more true edges than it saves in false ones. The graphs have six variables and six arrows on average.",
    alt="Three panels, for 100, 250 and 2,000 rows, of mistaken edges against the level. Missed edges fall and false edges rise with the level. Their sum is lowest near 0.1 for the small samples and further left for the large one.",
)

# %% [markdown]
# The level with the fewest mistakes was {eval}`f"{total.loc[100].idxmin():g}"` for 100 rows, {eval}`f"{total.loc[250].idxmin():g}"` for 250 rows and {eval}`f"{total.loc[2000].idxmin():g}"` for 2,000. The curves are flat near their lowest points, and the paper's level is at or close to the best for its sample size. Even so, a graph from 250 rows had {eval}`f"{total.loc[250, 0.1]:.1f}"` wrong edges on average. The level is the error rate of each single test. It is not the chance that the whole graph is wrong.
#
# ## PC on orange juice
#
# Now real data. For a wider view than our sixteen series give, we take all eleven juices in the paper's four stores. Both tests assume independent rows, and weekly prices are not. Hand `rc.pc` the raw weeks of one juice, and its result says so.

# %%
rc.pc(rc.data.juice_series(21, 1), alpha=0.1)

# %% [markdown]
# So we use `rc.var_pc`, which first removes what past weeks predict. The chapter on [structural VARs](structural_var.ipynb) explains how. We keep the paper's test and level.

# %%
fits = [
    rc.var_pc(rc.data.juice_series(store, brand), alpha=0.1, test="fisher")
    for store, brand in product([21, 45, 78, 101], range(1, 12))
]
undirected = sum(not one.edges["decided"].any() for one in fits)
bolder = sum(bool(table_1(one.residuals, 0.1)[1]) for one in fits)

# %% tags=["hide-input"]
alike = {}
for one in fits:
    alike.setdefault(one.edges.to_csv(), []).append(one)
commonest = sorted(alike.values(), key=len, reverse=True)[:4]
panels = {f"{i + 1}. In {len(group)} series": group[0] for i, group in enumerate(commonest)}
page.figure(
    draw_graphs(panels, columns=2, side=2.2),
    "juice-patterns",
    data="juice",
    caption=f"PC's commonest answers for juice. In {undirected} of {len(fits)} series it directs nothing.",
    alt="The four graphs on Pm, Pr and Q that PC returns most often, each titled with its count. Most have only undirected edges.",
)

# %% [markdown]
# As in the paper, PC mostly returns edges without arrowheads. Table 1's algorithm is bolder: on the same residuals it draws a collider in {eval}`bolder` of the {eval}`len(fits)` series. Be wary of those arrows. Each rests on one test that failed to find a correlation in little more than a hundred weeks, and a weak chain looks just the same (exercise 2). The vote in `rc.pc` marks such cases as weak evidence, as in the graph with the short dashes.
#
# ## Findings
#
# - Conditional independence tells direct links from relayed ones, if the Markov condition, faithfulness and causal sufficiency hold.
# - Fisher's z finds links that are not there when shocks share a volatility. The robust test stays near its level.
# - All of PC's arrows come from colliders, or from what we tell it. "The manufacturer leads" and "the retailer leads" are Markov equivalent, so PC cannot choose between them.
# - The algorithm as printed depends on the order of the columns. Three small repairs remove that.
# - The paper's level of 0.1 is a sensible one for its sample size.
# - On juice, PC directs nothing in {eval}`undirected` of {eval}`len(fits)` series.
#
# To go further we need information that covariances do not hold. [The next chapter](lingam.ipynb) finds it in the shape of the shocks.
#
# ## Exercises
#
# **Exercise 1.** Our store starts to match the rival's price changes one for one, so the weight of Rival → Pr becomes 1. Work out the correlation between Rival and Q. What will PC do with a very large sample, and which assumption has failed?

# %% [markdown] tags=["solution"]
# A dearer rival sends us shoppers directly ($+1$) and loses us shoppers through our own price ($1 \times -1$). The two paths cancel, so Rival and Q are uncorrelated although one causes the other. Faithfulness has failed. PC removes the true edge in its first round, then misreads Rival – Pr – Q as a collider, and keeps a false edge between Pm and Q because it no longer thinks of holding Rival fixed. More data cannot help. Exact cancellation may look like a fluke, but a manager who sets prices to keep sales steady is trying to bring it about.

# %% tags=["solution"]
matched = simulate_linear(
    {**weights, ("Rival", "Pr"): 1.0}, 50_000, "gaussian", seed=page.seed
)
misled = rc.pc(matched.data, alpha=0.001)
misled

# %% [markdown]
# **Exercise 2.** Take the chain Pm → Pr → Q with weights 0.3 and −0.3, and 112 rows. The truth has no collider. How often does PC at 0.1 direct an edge all the same? Why, and what happens with 1,000 rows?

# %% [markdown] tags=["solution"]
# The correlation of Pm with Q is the product of two weak links, and a short sample often misses it. The empty set then separates the pair, and that set lacks Pr. Table 1 stops there and draws a collider. The vote also tries holding Pr fixed, finds that this separates them too, and usually calls a tie. With more rows the first test has the power to reject, and Table 1 is fooled less often.

# %% tags=["solution"]
weak, false_colliders = {("Pm", "Pr"): 0.3, ("Pr", "Q"): -0.3}, {}
for rows in (112, 1000):
    samples = [simulate_linear(weak, rows, "gaussian", seed=rng).data for _ in range(100)]
    false_colliders[f"{rows:,} rows"] = {
        "Table 1": np.mean([bool(table_1(data, 0.1)[1]) for data in samples]),
        "with the vote": np.mean(
            [rc.pc(data, 0.1).edges["decided"].any() for data in samples]
        ),
    }
false_colliders = pd.DataFrame(false_colliders)
false_colliders

# %% [markdown]
# **Exercise 3.** A *trade deal* is a temporary discount from the supplier, often tied to a promotion in the store. Suppose that a deal which we do not observe lowers both Pm and Pr, and neither price causes the other. Crop → Pm and Rival → Pr as before. Run PC by hand on the four observed variables. What does it say about the prices? What would it say if we had observed the prices alone?

# %% [markdown] tags=["solution"]
# No observed set separates Pm from Pr, so the edge stays. Crop – Pm – Pr is a collider at Pm, and Pm – Pr – Rival is a collider at Pr. They claim the middle edge in opposite directions. Under causal sufficiency perfect tests never conflict, so the conflict is a warning of a hidden cause. With the prices alone there is no warning, only an ordinary undecided edge.

# %% tags=["solution"]
dealing = [("Crop", "Pm"), ("Deal", "Pm"), ("Deal", "Pr"), ("Rival", "Pr")]
page.figure(
    draw_graph(
        pc_oracle(dealing, hidden="Deal"),
        positions={k: v for k, v in places.items() if k != "Q"},
    ),
    "hidden-deal",
    data="diagram",
    caption="A hidden common cause shows as a conflict between two colliders.",
    alt="Crop points to Pm and Rival points to Pr. The edge between Pm and Pr is marked as conflicting colliders.",
)

# %% [markdown]
# **Exercise 4 (open-ended).** You may add one weekly variable to Pm, Pr and Q. Which would let PC decide who leads? Draw both stories with your variable in them, check with `pc_oracle`, and then argue against your own choice.

# %% [markdown] tags=["solution"]
# A good answer picks a variable that moves one price directly and not the other, such as the crop or a futures price for concentrate. If the retailer leads, Crop → Pm ← Pr is a collider and PC directs it. If the manufacturer leads there is no collider, but knowing that prices do not cause harvests directs the whole chain. Economists call such a variable an *instrument*. The objections are that retailers read the crop news too, that the crop changes too slowly to tell much from weekly data, and that the retailer-leads story then implies a shelf price that ignores costs.

# %% tags=["solution"]
nature_first = Knowledge(tiers=[["Crop"], ["Pm", "Pr", "Q"]])
for name in ("Manufacturer leads", "Retailer leads"):
    found = pc_oracle([("Crop", "Pm"), *stories[name]], knowledge=nature_first)
    print(f"{name}: PC finds {relation(found.edges, 'Pm', 'Pr')}")

# %% [markdown]
# ## Reading
#
# - Lai and Bessler (2015), section II, is a compact statement of the theory.
# - Spirtes, Glymour and Scheines (2001), *Causation, Prediction, and Search*, is the source of the algorithm, and Pearl (2009), *Causality*, of d-separation and equivalence.
# - Shah and Peters (2020), "The hardness of conditional independence testing and the generalised covariance measure", test the product of residuals against its own spread, as our robust test does, and allow curved regressions too.
# - R's pcalg package makes the same repairs, except for the check on cycles, in `pc(maj.rule = TRUE, solve.confl = TRUE)`. Our tests compare `rc.pc(test="fisher")` with its results, edge for edge.
