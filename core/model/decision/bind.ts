/** What a node decided while launching a step's tasks. Nodes that decided alike share one entry. */
export type BindDecision = { readonly kind: 'no-binding-plugin'; readonly requested: boolean };
