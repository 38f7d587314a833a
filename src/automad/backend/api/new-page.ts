import { type Fields, isOn, textOf } from '../../model/document.js';
import { slugOf, titleForName } from '../../model/slug.js';
import type { Place } from '../documents.js';
import { themeTemplateOf } from './documents.js';

/** The request for `page/add`. Automad names the folder after the title, so one that gives another name is set later. */
export function newPageBody({ parent, name }: Place, fields: Fields): Fields {
  const title = textOf(fields['title']);
  return {
    targetPage: parent,
    title: /^[\w ]+$/.test(title) && slugOf(title) === name ? title : titleForName(name),
    theme_template: themeTemplateOf(fields),
    private: isOn(fields['private']),
  };
}
