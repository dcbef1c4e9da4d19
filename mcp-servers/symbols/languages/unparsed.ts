// The extensions of files that have no grammar here, and yet use the names of code that has.

import { componentExtensions } from "./hosts.js";

const both = `${componentExtensions.join(" ")} cshtml razor erb jsp scala groovy`;

/** These name a function or a type as its own language does. */
export const namingSymbols = `${both} xaml m mm`.split(" ");

/** These hold code, and so routes, settings and keys. */
export const holdingCode =
  `${both} html htm haml slim twig jinja jinja2 j2 hbs ejs njk tmpl gohtml dart ex exs lua`.split(" ");
