title: Causal inference from retail data
author: the retailcausal developers
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", _build]

# The extension runs the chapters, side by side and with a cache that sees the package.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

html:
  use_multitoc_numbering: true

sphinx:
  config:
    # The whole list is given, to leave out sphinx-thebe: it declares its
    # constants twice, which is an error in every reader's console.
    extensions:
      - jupyter_book
      - myst_nb
      - retailcausal.publishing.extension
      - sphinx.ext.autodoc
      - sphinx-mathjax-offline
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - sphinx_togglebutton
    numfig: false
    language: en
    myst_heading_anchors: 3
    myst_dmath_double_inline: true
    myst_dmath_allow_space: false
    myst_dmath_allow_digits: false
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    autodoc_member_order: bysource
    autodoc_typehints: none
    add_module_names: true
    toc_object_entries_show_parents: hide
    html_copy_source: false
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_js_files: [book.js]
    html_favicon: book/_static/favicon.svg
    html_context:
      default_mode: light
    html_theme_options:
      home_page_in_toc: true
      # With a search box there, the theme adds a second header, whose hidden buttons take
      # the clicks meant for the sidebars on phones.
      navbar_persistent: []
      use_download_button: false
      use_fullscreen_button: false
      search_bar_text: Search the book
      extra_footer: >-
        Text under CC BY 4.0 and code under the MIT licence. Dominick's data courtesy of the
        James M. Kilts Center for Marketing, University of Chicago Booth School of Business.
