import { useData } from '../../api/hooks';
import { CategoriesDocument, Category } from '../../generated/graphql';
import { useSession } from '../../session/session';

/** A marketer may use only the categories that honour opt-outs. */
export function useCategories(): { categories: Category[]; mayUse(id: string): boolean } {
  const { viewer } = useSession();
  const categories = useData(CategoriesDocument, {}).data?.categories ?? [];
  return {
    categories,
    mayUse: (id) =>
      viewer.role !== 'MARKETER' || categories.find((category) => category.id === id)?.allowsOptOut !== false,
  };
}
